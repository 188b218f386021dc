"""From a grid to its runs, each with a folder that is named after all that decides its model."""

import hashlib
import json
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

from hardattn.lab.runs.data import safe_name
from hardattn.lab.runs.sweeps.grid import Grid
from hardattn.lab.runs.sweeps.languages import Language
from hardattn.settings import settings_for
from hardattn.version import __version__


@dataclass(frozen=True)
class Run:
    """One model to train, or an ensemble of `members`."""

    folder: Path  # relative to the output folder
    language: Language = field(compare=False)
    decoder: str = field(compare=False)  # such as "fixed+lstm" for a mixed ensemble
    settings: dict[str, Any] = field(compare=False)
    varied: dict[str, Any] = field(compare=False)  # the settings that tell it from other runs
    seed: int | None = field(compare=False)
    members: tuple["Run", ...] = field(compare=False)

    @property
    def system(self) -> str:
        """What is compared across languages and seeds."""
        size = f" ×{len(self.members)}" if self.members else ""
        return ", ".join([self.decoder + size, *(f"{k}={v}" for k, v in self.varied.items())])

    def __str__(self) -> str:
        seed = "" if self.members else f", seed {self.seed}"
        return f"{self.language.name}: {self.system}{seed}"


def plan_runs(grid: Grid, languages: list[Language]) -> list[Run]:
    """Every ensemble comes after its members. A setting that a decoder lacks adds no run."""
    runs: list[Run] = []
    for language, settings in product(languages, grid.combinations):
        everyone: list[Run] = []
        for decoder in grid.decoders:
            own = settings_for(decoder, settings)
            seeds = tuple(_run(grid, language, decoder, own, seed=seed) for seed in grid.seeds)
            everyone += seeds
            runs += seeds
            if grid.ensemble:
                runs.append(_run(grid, language, decoder, own, members=seeds))
        if grid.mix_decoders:
            mixed = "+".join(grid.decoders)
            runs.append(_run(grid, language, mixed, settings, members=tuple(everyone)))
    return list(dict.fromkeys(runs))


def _run(
    grid: Grid,
    language: Language,
    decoder: str,
    settings: dict[str, Any],
    seed: int | None = None,
    members: tuple[Run, ...] = (),
) -> Run:
    training = [__version__, language.training_hash, settings, grid.full_training]
    decisive = [member.folder.name for member in members] if members else training
    digest = hashlib.sha256(json.dumps(decisive, sort_keys=True).encode()).hexdigest()
    kind = "ensemble" if members else f"seed{seed}"
    folder = Path("runs", safe_name(language.name), f"{decoder}-{kind}-{digest[:12]}")
    varied = {name: settings[name] for name in grid.varied if name in settings}
    return Run(folder, language, decoder, settings, varied, seed, members)
