"""Read and check the grid file, which says what a sweep runs."""

import math
from dataclasses import dataclass, field, fields
from itertools import product
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from hardattn.data.formats import file_content
from hardattn.errors import SettingsError, suggestion
from hardattn.runs.sweeps.grid_yaml import parse_yaml
from hardattn.settings import DEFAULTS, make_settings
from hardattn.settings.decoders import settings_for
from hardattn.settings.limits import MAX_SWEEP_RUNS
from hardattn.settings.validation import Count, Flag, check_fields

_DECODER_SETTINGS = "decoder", "autoregressive", "non_autoregressive_decoder"
_SET_BY_THE_SWEEP = {
    "seed": "list the seeds under seeds",
    **dict.fromkeys(_DECODER_SETTINGS, "list them under decoders"),
    **dict.fromkeys(["name", "save_path", "overwrite"], "each run has a folder under output_dir"),
}


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


_Text = Annotated[str, Field(description="text (put a number in quotes)")]
_Listed = BeforeValidator(_listed)  # A single value stands for a list of one.
_Texts = Annotated[list[str], _Listed, Field(description="a list of texts (put numbers in quotes)")]
_Seeds = Annotated[list[Count], _Listed, Field(description="a list of whole numbers of at least 0")]
_Mapping = Annotated[dict[str, Any], Field(description="a mapping such as {name: value}")]


@dataclass
class Grid:
    """The keys of a grid file. docs/sweeps.md says what each one means."""

    corpora: _Texts = field(default_factory=list)
    train_file: _Text = ""
    dev_file: _Text = ""
    test_file: _Text = ""
    languages: _Texts = field(default_factory=list)
    read_options: _Mapping = field(default_factory=dict)
    max_pairs: Count = 0
    decoders: _Texts = field(default_factory=lambda: ["autoregressive"])
    settings: _Mapping = field(default_factory=dict)
    seeds: _Seeds = field(default_factory=lambda: [0])
    full_training: Flag = True
    ensemble: Flag = False
    mix_decoders: Flag = False
    score_test: Flag = False
    output_dir: _Text = ""

    @property
    def folder(self) -> Path:
        """The output folder. `read_grid` has made it absolute."""
        return Path(self.output_dir)

    @property
    def varied(self) -> list[str]:
        """The settings that take several values, except `threads`, which changes no model."""
        return [n for n, values in self.settings.items() if _listed(values)[1:] and n != "threads"]

    @property
    def combinations(self) -> list[dict[str, Any]]:
        """Every way to choose one value for each setting."""
        choices = product(*map(_listed, self.settings.values()))
        return [dict(zip(self.settings, chosen, strict=True)) for chosen in choices]

    def refuse_too_many_runs(self, languages: int) -> None:
        """Count the runs without listing them, and raise `SettingsError` above the limit."""
        combinations = math.prod(len(_listed(values)) for values in self.settings.values())
        systems = len(self.decoders) * (len(self.seeds) + self.ensemble) + self.mix_decoders
        if languages * combinations * systems > MAX_SWEEP_RUNS:
            raise SettingsError(
                "the grid's languages, settings, decoders and seeds multiply to more than the "
                f"limit of {MAX_SWEEP_RUNS:,} runs. Split it into several grids."
            )


def read_grid(path: Path) -> Grid:
    """Read a grid and check all of it, so that no mistake shows only hours into the sweep."""
    try:
        if not isinstance(given := parse_yaml(file_content(path)), dict):
            raise SettingsError("a grid is a mapping, with lines like 'corpora: [cmudict]'.")
        given = {key: value for key, value in given.items() if value is not None}
        _check_keys(given)
        check_fields(grid := Grid(**given))
        _check_data(grid)
        _check_models(grid)
    except SettingsError as error:
        raise SettingsError(f"{path}: {error}") from error
    folder = Path(grid.output_dir or f"results/{path.stem}").expanduser()
    grid.output_dir = str(path.parent.resolve() / folder)
    return grid


def _check_keys(given: dict[Any, Any]) -> None:
    keys = [key.name for key in fields(Grid)]
    for key in (key for key in given if key not in keys):
        if key in DEFAULTS.keys() - _SET_BY_THE_SWEEP.keys():
            raise SettingsError(f"{key} is a setting: put it under settings.")
        hint = suggestion({"corpus": "corpora"}.get(key, key), keys)
        hint = hint or f" The keys are: {', '.join(keys)}"
        raise SettingsError(f"there is no key {key!r}.{hint}")


def _check_data(grid: Grid) -> None:
    if not (grid.corpora or grid.train_file):
        raise SettingsError("name some corpora, or give a train_file such as 'data/{lang}.trn'.")
    own_options = grid.read_options.keys() - {"normalize"}
    if not grid.train_file and (grid.dev_file or grid.test_file or grid.languages or own_options):
        raise SettingsError("dev_file, test_file, languages and read_options need a train_file.")
    has_languages = grid.languages or "{lang}" in grid.dev_file + grid.test_file
    if has_languages and "{lang}" not in grid.train_file:
        raise SettingsError("train_file needs a {lang} for the languages to fill in.")


def _check_models(grid: Grid) -> None:
    for name, values in {**grid.settings, "decoders": grid.decoders, "seeds": grid.seeds}.items():
        if not (values := _listed(values)) or len(set(map(repr, values))) < len(values):
            raise SettingsError(f"{name} must list one value or more, each once, not {values}.")
    for name in grid.settings:
        if name in _SET_BY_THE_SWEEP:
            raise SettingsError(f"{name} cannot be under settings: {_SET_BY_THE_SWEEP[name]}.")
        if not any(settings_for(decoder, {name: None}) for decoder in grid.decoders):
            raise SettingsError(f"none of the decoders {grid.decoders} has the setting {name}.")
    grid.refuse_too_many_runs(languages=1)
    for decoder, settings in product(grid.decoders, grid.combinations):
        make_settings(**settings_for(decoder, settings), decoder=decoder)
    if grid.ensemble and len(grid.seeds) < 2:
        raise SettingsError("ensemble needs two seeds or more, such as seeds: [0, 1, 2].")
    if grid.mix_decoders and len(grid.decoders) < 2:
        raise SettingsError("mix_decoders needs two decoders or more.")
