"""List a grid's runs. Each has a folder, named by a hash of everything that affects its model."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

from hardattn.data.formats import safe_name
from hardattn.runs.sweeps.code_version import versions_in
from hardattn.runs.sweeps.grid import Grid
from hardattn.runs.sweeps.languages import Language
from hardattn.runs.sweeps.workers import MODEL
from hardattn.settings.decoders import settings_for

_SALT = "0.2.0"  # Changing this would change the folder of every run.


@dataclass(frozen=True, eq=False)
class SweepRun:
    """One model to train, or an ensemble of `members`."""

    grid: Grid
    version: str  # This is the version of the code, as a suffix for the folder's name.
    language: Language
    decoder: str  # A mixed ensemble has a name like "fixed+lstm".
    settings: dict[str, Any]
    seed: int | None
    members: tuple["SweepRun", ...]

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

    @property
    def varied(self) -> dict[str, Any]:
        """The settings in which this run differs from others."""
        return {name: value for name, value in self.settings.items() if name in self.grid.varied}

    @property
    def system(self) -> str:
        """The run's label without its language and seed, by which the table compares runs."""
        size = f" ×{len(self.members)}" if self.members else ""
        return ", ".join([self.decoder + size, *(f"{k}={v}" for k, v in self.varied.items())])

    def __str__(self) -> str:
        seed = "" if self.members else f", seed {self.seed}"
        return f"{self.language.name}: {self.system}{seed}"


def plan_runs(grid: Grid, languages: list[Language], folder: Path, current: str) -> list[SweepRun]:
    """Return the runs of one version of the code, since a mean over two would describe neither.

    That is `current`, unless it has models left to train and an earlier one has trained them all
    in the output folder `folder`.
    """
    models = sorted(folder.glob(f"runs/*/*/{MODEL}"), key=lambda file: -file.stat().st_mtime)
    earlier = (version for file in models for version in versions_in(file.parent.name))
    for version in dict.fromkeys([current, *earlier]):
        runs = _runs(grid, languages, version)
        if all((folder / run.folder / MODEL).exists() for run in runs if not run.members):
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
