"""The grid file: what a sweep is to run."""

import re
from dataclasses import dataclass, field, fields
from itertools import product
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

import yaml

from hardattn.errors import SettingsError, suggestion
from hardattn.settings import Settings, make_settings, settings_for

_SET_BY_THE_SWEEP = {
    "seed": "list the seeds under seeds",
    **dict.fromkeys(
        ["decoder", "autoregressive", "non_autoregressive_decoder"], "list them under decoders"
    ),
    **dict.fromkeys(["name", "save_path", "overwrite"], "each run has a folder under output_dir"),
}
_KINDS = {str: "text", int: "a whole number", bool: "true or false", dict: "a mapping"}
_BOOL, _FLOAT = "tag:yaml.org,2002:bool", "tag:yaml.org,2002:float"


class _Loader(yaml.SafeLoader):
    """As YAML 1.2 has it: `no` is Norwegian, 1e-3 is a number, and a key is given only once."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = [key.value for key, _ in node.value]
        for position, (key, _) in enumerate(node.value):
            if key.value in keys[:position]:
                raise SettingsError(
                    f"{key.value} is given again in line {key.start_mark.line + 1}."
                )
        return super().construct_mapping(node, deep)


_Loader.yaml_implicit_resolvers = {
    start: [(tag, pattern) for tag, pattern in resolvers if tag != _BOOL or start in "tTfF"]
    for start, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
}
_Loader.add_implicit_resolver(_FLOAT, re.compile(r"\d+\.?\d*[eE][-+]?\d+$"), list("0123456789"))


@dataclass
class Grid:
    """The keys of a grid file. docs/sweeps.md says what each one means."""

    corpora: list[str] = field(default_factory=list)
    train_file: str = ""
    dev_file: str = ""
    test_file: str = ""
    languages: list[str] = field(default_factory=list)
    read_options: dict[str, Any] = field(default_factory=dict)
    max_pairs: int = 0
    decoders: list[str] = field(default_factory=lambda: ["autoregressive"])
    settings: dict[str, Any] = field(default_factory=dict)
    seeds: list[int] = field(default_factory=lambda: [0])
    full_training: bool = True
    ensemble: bool = False
    mix_decoders: bool = False
    score_test: bool = False
    output_dir: str = ""

    @property
    def varied(self) -> list[str]:
        """The settings that take several values."""
        return [name for name, values in self.settings.items() if len(_listed(values)) > 1]

    @property
    def combinations(self) -> list[dict[str, Any]]:
        choices = product(*map(_listed, self.settings.values()))
        return [dict(zip(self.settings, chosen, strict=True)) for chosen in choices]


def read_grid(path: Path) -> Grid:
    """Everything is checked here, and not hours into the sweep."""
    if not path.is_file():
        raise FileNotFoundError(f"There is no grid file {path} (looked for {path.resolve()}).")
    try:
        with path.open("rb") as file:
            given = yaml.load(file, _Loader)
        if not isinstance(given, dict):
            raise SettingsError("a grid is a mapping, with lines like 'corpora: [cmudict]'.")
        grid = Grid(**{key: _checked(key, v) for key, v in given.items() if v is not None})
        _check_data(grid)
        _check_models(grid)
    except yaml.reader.ReaderError as error:
        raise SettingsError(f"{path} is not UTF-8 text: save it as that.") from error
    except yaml.YAMLError as error:
        raise SettingsError(
            f"{path} is not YAML. Indent with spaces, and put single quotes around a value that "
            f"starts with {{lang}} or *.\n{error}"
        ) from error
    except SettingsError as error:
        raise SettingsError(f"{path}: {error}") from error
    return grid


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _checked(key: object, value: object) -> Any:
    keys = get_type_hints(Grid)
    if not isinstance(key, str) or key not in keys:
        if key in {setting.name for setting in fields(Settings)} - _SET_BY_THE_SWEEP.keys():
            raise SettingsError(f"{key} is a setting: put it under settings.")
        hint = suggestion({"corpus": "corpora"}.get(str(key), key), keys)
        raise SettingsError(
            f"there is no key {key!r}.{hint or ' The keys are: ' + ', '.join(keys)}"
        )
    kind = get_origin(keys[key]) or keys[key]
    if is_list := kind is list:
        [kind] = get_args(keys[key])
    for item in _listed(value) if is_list else [value]:
        if type(item) is not kind:
            advice = " Put it in quotes." * (kind is str and not isinstance(item, list))
            raise SettingsError(f"{key} takes {_KINDS[kind]}, not {item!r}.{advice}")
    return _listed(value) if is_list else value


def _check_data(grid: Grid) -> None:
    if not (grid.corpora or grid.train_file):
        raise SettingsError("name some corpora, or give a train_file such as 'data/{lang}.trn'.")
    own_options = grid.read_options.keys() - {"normalize"}
    if not grid.train_file and (grid.dev_file or grid.test_file or grid.languages or own_options):
        raise SettingsError("dev_file, test_file, languages and read_options need a train_file.")
    if "{lang}" not in grid.train_file and (
        grid.languages or "{lang}" in grid.dev_file + grid.test_file
    ):
        raise SettingsError("train_file needs a {lang} for the languages to fill in.")
    if grid.max_pairs < 0:
        raise SettingsError(f"max_pairs is {grid.max_pairs}, but must be 0 (all rows) or more.")


def _check_models(grid: Grid) -> None:
    for name, values in {**grid.settings, "decoders": grid.decoders, "seeds": grid.seeds}.items():
        if not (values := _listed(values)) or any(values.count(v) > 1 for v in values):
            raise SettingsError(f"{name} must list one value or more, each once, not {values}.")
    for name in grid.settings:
        if name in _SET_BY_THE_SWEEP:
            raise SettingsError(f"{name} cannot be under settings: {_SET_BY_THE_SWEEP[name]}.")
        if not any(settings_for(decoder, {name: None}) for decoder in grid.decoders):
            raise SettingsError(f"none of the decoders {grid.decoders} has the setting {name}.")
    required = {"use_features": False, "name": "check", "save_path": "."}
    for decoder, settings, seed in product(grid.decoders, grid.combinations, grid.seeds):
        own = {str(name): value for name, value in settings_for(decoder, settings).items()}
        make_settings(**required | own, decoder=decoder, seed=seed)
    if grid.ensemble and len(grid.seeds) < 2:
        raise SettingsError("ensemble needs two seeds or more, such as seeds: [0, 1, 2].")
    if grid.mix_decoders and len(grid.decoders) < 2:
        raise SettingsError("mix_decoders needs two decoders or more.")
