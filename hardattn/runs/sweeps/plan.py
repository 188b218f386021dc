"""List a grid's runs. Each has a folder, named by a hash of everything that affects its model."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

from hardattn.data.formats import safe_name
from hardattn.runs.sweeps.code_version import versions_in
from hardattn.runs.sweeps.grid import Grid
from hardattn.runs.sweeps.languages import Language
from hardattn.runs.sweeps.workers import ANSWERS, MODEL, TRAINING, Job
from hardattn.settings.decoders import settings_for

_SALT = "0.2.0"  # Changing this would change the folder of every run.


@dataclass(eq=False)
class SweepRun:
    """One model to train, or an ensemble of `members`, and what has come of it so far."""

    grid: Grid
    version: str  # This is the version of the code, as a suffix for the folder's name.
    language: Language
    decoder: str  # A mixed ensemble has a name like "fixed+lstm".
    settings: dict[str, Any]
    seed: int | None
    members: tuple["SweepRun", ...]
    scores: dict[str, dict[str, Any]] = field(default_factory=dict)  # A finished run has these.
    seconds: float | None = None
    error: str = ""

    def __str__(self) -> str:
        seed = "" if self.members else f", seed {self.seed}"
        return f"{self.language.name}: {self.system}{seed}"

    @cached_property
    def folder(self) -> Path:
        """The run's folder, relative to the output folder."""
        settings = {name: value for name, value in self.settings.items() if name != "threads"}
        training = [_SALT, self.language.training_hash, settings, self.grid.full_training]
        members = [member.folder.name.removesuffix(self.version) for member in self.members]
        digest = hashlib.sha256(json.dumps(members or training, sort_keys=True).encode())
        kind = "ensemble" if members else f"seed{self.seed}"
        name = f"{self.decoder}-{kind}-{digest.hexdigest()[:12]}{self.version}"
        return Path("runs", safe_name(self.language.name), name)

    def file(self, name: str) -> Path:
        """Return the path of one of the run's files."""
        return self.grid.folder / self.folder / name

    @property
    def varied(self) -> dict[str, Any]:
        """The settings in which this run differs from others."""
        return {name: value for name, value in self.settings.items() if name in self.grid.varied}

    @property
    def system(self) -> str:
        """The run's label without its language and seed, by which the table compares runs."""
        size = f" ×{len(self.members)}" if self.members else ""
        return ", ".join([self.decoder + size, *(f"{k}={v}" for k, v in self.varied.items())])

    @property
    def status(self) -> str:
        """Whether the run has finished, has failed or is waiting."""
        return "finished" if self.scores else "failed" if self.error else "waiting"

    def job(self, version: str) -> Job:
        """Return what a worker needs. A run that has its model only predicts new test rows."""
        used = self.members or ([self] if self.file(MODEL).exists() else [])
        models = {f"{n}-{MODEL}": run.file(MODEL).read_bytes() for n, run in enumerate(used)}
        parameters = {
            "model_files": list(models),
            "decoder": self.decoder,
            "settings": {"verbose": False, "snapshots": 0} | self.settings | {"seed": self.seed},
            "full_training": self.grid.full_training,
        }
        return Job(version, parameters, {"data": self.language.packed} | models)

    def read(self, name: str) -> dict[str, Any]:
        """Return the content of one of the run's JSON files, or {} if it is missing or damaged."""
        try:
            return json.loads(self.file(name).read_bytes())
        except (FileNotFoundError, ValueError):
            return {}

    def read_scores(self) -> None:
        """Finish the run if its files are complete. Test is scored here, from the saved answers."""
        answers = self.read(ANSWERS)
        if answers.get("questions") == self.language.questions_hash and self.file(MODEL).exists():
            self.scores["dev"] = answers["dev"] or {}
            self.seconds = self.read(TRAINING).get("seconds")
            if self.grid.score_test:
                self.scores["test"] = asdict(self.language.score(answers["predictions"]))


def plan_runs(grid: Grid, languages: list[Language], current: str) -> list[SweepRun]:
    """Return the runs of one version of the code, since a mean over two would describe neither.

    That is `current`, unless it has models left to train and an earlier one has trained them all.
    """
    models = sorted(grid.folder.glob(f"runs/*/*/{MODEL}"), key=lambda file: -file.stat().st_mtime)
    earlier = (version for file in models for version in versions_in(file.parent.name))
    for version in dict.fromkeys([current, *earlier]):
        runs = _runs(grid, languages, version)
        if all(run.file(MODEL).exists() for run in runs if not run.members):
            return runs
    return _runs(grid, languages, current)


def _runs(grid: Grid, languages: list[Language], version: str) -> list[SweepRun]:
    """Return the runs, each ensemble after its members. Runs with the same model count once."""
    runs: dict[Path, SweepRun] = {}

    def add(*description: Any) -> SweepRun:
        run = SweepRun(grid, version, *description)
        return runs.setdefault(run.folder, run)

    for language, settings in product(languages, grid.combinations):
        everyone: tuple[SweepRun, ...] = ()
        for decoder in grid.decoders:
            own = settings_for(decoder, settings)
            seeds = tuple(add(language, decoder, own, seed, ()) for seed in grid.seeds)
            everyone += seeds
            if grid.ensemble:
                add(language, decoder, own, None, seeds)
        if grid.mix_decoders:
            add(language, "+".join(grid.decoders), settings, None, everyone)
    return list(runs.values())
