"""List a grid's runs. Each has a folder, named by a hash of everything that affects its model."""

import hashlib
import json
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from hardattn.runs.project import safe_name
from hardattn.runs.sweeps.grid import Grid
from hardattn.runs.sweeps.languages import Language
from hardattn.runs.sweeps.recipes import recipes_in
from hardattn.runs.sweeps.worker import MODEL
from hardattn.settings import settings_for

_SALT = "0.2.0"  # Changing this would change the folder of every run.


@dataclass(frozen=True)
class SweepRun:
    """One model to train, or an ensemble of `members`."""

    folder: Path  # This is relative to the output folder.
    language: Language = field(compare=False)
    decoder: str = field(compare=False)  # A mixed ensemble has a name like "fixed+lstm".
    settings: dict[str, Any] = field(compare=False)
    varied: dict[str, Any] = field(compare=False)  # The settings that differ between runs.
    seed: int | None = field(compare=False)
    members: tuple["SweepRun", ...] = field(compare=False)

    @property
    def system(self) -> str:
        """The run's label without its language and seed, by which the table compares runs."""
        size = f" ×{len(self.members)}" if self.members else ""
        return ", ".join([self.decoder + size, *(f"{k}={v}" for k, v in self.varied.items())])

    def __str__(self) -> str:
        seed = "" if self.members else f", seed {self.seed}"
        return f"{self.language.name}: {self.system}{seed}"


def plan_runs(
    grid: Grid, languages: list[Language], output_dir: Path, recipe: str
) -> tuple[str, list[SweepRun]]:
    """Return one recipe and its runs, since a mean over two recipes would describe neither.

    That is `recipe`, unless it has models left to train and an earlier one has trained them all.
    """
    models = sorted(output_dir.glob(f"runs/*/*/{MODEL}"), key=lambda file: -file.stat().st_mtime)
    earlier = (each for file in models for each in recipes_in(file.parent.name))
    for each in dict.fromkeys([recipe, *earlier]):
        runs = _runs(grid, languages, each)
        if all((output_dir / run.folder / MODEL).exists() for run in runs if not run.members):
            return each, runs
    return recipe, _runs(grid, languages, recipe)


def _runs(grid: Grid, languages: list[Language], recipe: str) -> list[SweepRun]:
    """Return the runs, each ensemble after its members. Runs with the same model count once."""
    runs: list[SweepRun] = []
    run = partial(_run, grid, recipe)
    for language, settings in product(languages, grid.combinations):
        everyone: list[SweepRun] = []
        for decoder in grid.decoders:
            own = settings_for(decoder, settings)
            seeds = tuple(run(language, decoder, own, seed=seed) for seed in grid.seeds)
            everyone += seeds
            runs += seeds
            if grid.ensemble:
                runs.append(run(language, decoder, own, members=seeds))
        if grid.mix_decoders:
            mixed = "+".join(grid.decoders)
            runs.append(run(language, mixed, settings, members=tuple(everyone)))
    return list(dict.fromkeys(runs))


def _run(
    grid: Grid,
    recipe: str,
    language: Language,
    decoder: str,
    settings: dict[str, Any],
    seed: int | None = None,
    members: tuple[SweepRun, ...] = (),
) -> SweepRun:
    relevant = {name: value for name, value in settings.items() if name != "threads"}
    training = [_SALT, language.training_hash, relevant, grid.full_training]
    decisive = [each.folder.name.removesuffix(recipe) for each in members] or training
    digest = hashlib.sha256(json.dumps(decisive, sort_keys=True).encode()).hexdigest()
    kind = "ensemble" if members else f"seed{seed}"
    folder = Path("runs", safe_name(language.name), f"{decoder}-{kind}-{digest[:12]}{recipe}")
    varied = {name: settings[name] for name in grid.varied if name in relevant}
    return SweepRun(folder, language, decoder, settings, varied, seed, members)
