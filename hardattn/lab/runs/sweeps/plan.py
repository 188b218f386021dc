"""List a grid's runs. Each has a folder, named by a hash of everything that affects its model."""

import hashlib
import json
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from hardattn.lab.runs.data import former_names, safe_name
from hardattn.lab.runs.sweeps.grid import Grid
from hardattn.lab.runs.sweeps.languages import Language
from hardattn.settings import settings_for
from hardattn.version import __version__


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


def plan_runs(grid: Grid, languages: list[Language], output_dir: Path) -> list[SweepRun]:
    """Return the runs, each ensemble after its members. Runs with the same model count once."""
    runs: list[SweepRun] = []
    run = partial(_run, grid, output_dir)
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
    output_dir: Path,
    language: Language,
    decoder: str,
    settings: dict[str, Any],
    seed: int | None = None,
    members: tuple[SweepRun, ...] = (),
) -> SweepRun:
    relevant = {name: value for name, value in settings.items() if name != "threads"}
    training = [__version__, language.training_hash, relevant, grid.full_training]
    decisive = [member.folder.name for member in members] if members else training
    digest = hashlib.sha256(json.dumps(decisive, sort_keys=True).encode()).hexdigest()
    kind = "ensemble" if members else f"seed{seed}"
    names = safe_name(language.name), *former_names(safe_name(language.name))
    folders = [Path("runs", name, f"{decoder}-{kind}-{digest[:12]}") for name in names]
    # A run that release 0.2.0 saved under another spelling of the language stays in that folder.
    folder = next((each for each in folders if (output_dir / each).exists()), folders[0])
    varied = {name: settings[name] for name in grid.varied if name in relevant}
    return SweepRun(folder, language, decoder, settings, varied, seed, members)
