"""Check a notebook's parameters, because papermill accepts any name and guesses each type."""

import ast
import json
import os
import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any, get_args

from IPython.core.getipython import get_ipython
from pydantic import Field, InstanceOf

from hardattn.errors import SettingsError, suggestion
from hardattn.runs.catalogue import packaged_notebooks
from hardattn.settings import Settings
from hardattn.support.limits import MAX_BEAMS
from hardattn.support.validation import checked

Parameters = dict[str, Any]


def _kind(annotation: Any, description: str, advice: str, **bounds: Any) -> Any:
    """Return a type for `require`. The advice says how to pass such a value through papermill."""
    return Annotated[annotation, advice, Field(description=description, **bounds)]


_AS_TEXT = "Pass it with -r, which keeps text as it is."
_AS_DICT = "Pass it as -y 'NAME: {key: value}'."
Text = _kind(str, "text", _AS_TEXT)
FilePath = _kind(str | InstanceOf[os.PathLike], "text or a path", _AS_TEXT)
Switch = _kind(bool, "True or False", "Pass it as -p NAME True.")
Options = _kind(dict, "a dict", _AS_DICT)
_KIND_OF_DEFAULT = {
    str: FilePath,
    bool: Switch,
    int: _kind(int, "a whole number", "Pass it as -p NAME 100."),
    float: _kind(float, "a number", "Pass it as -p NAME 0.5."),
    dict: Options,
    list: _kind(list | tuple, "a list", "Pass it as -y 'NAME: [one, two]'."),
}
_KIND_OF_NAME = {
    "words": _kind(str | list[str] | tuple[str, ...], "text or a list of texts", _AS_TEXT),
    "read_options": _kind(dict | None, "a dict", _AS_DICT),
    "max_pairs": _kind(int, "a whole number of at least 0", "0 means all rows.", ge=0),
    "n_best": _kind(
        int, "a whole number", f"Its limits are 1 and {MAX_BEAMS:,}.", ge=1, le=MAX_BEAMS
    ),
}
# A cell that sets all of these is the parameters cell of one of our notebooks.
_COMMON = {"corpus", "train_file", "output_dir"}
_INJECTED = "# Parameters\n"  # This is the first line of the cell that papermill adds.


def require(kind: Any = None, /, **parameters: object) -> None:
    """Raise `SettingsError` unless each parameter is of this kind, or else of its name's kind."""
    for name, value in parameters.items():
        wanted = kind or _KIND_OF_NAME[name]
        try:
            checked(f"The parameter {name}", value, wanted)
        except SettingsError as error:
            advice = get_args(wanted)[1].replace("NAME", name)
            raise SettingsError(f"{error} {advice}") from None


def declared_parameters(notebook: Path) -> Parameters | None:
    """Return the defaults in a notebook's parameters cell, or None if it has no such cell."""
    try:
        cells = json.loads(notebook.read_bytes())["cells"]
    except (KeyError, TypeError, ValueError) as error:
        raise SettingsError(f"{notebook} is not a notebook.") from error
    for cell in cells:
        if "parameters" in cell["metadata"].get("tags", []):
            return _assignments("".join(cell["source"]))
    return None


def _assignments(code: str) -> Parameters:
    """Return the names that a cell sets, with their values. A value that is no literal is None."""
    values: Parameters = {}
    with suppress(SyntaxError):
        for line in ast.parse(code).body:
            match line:
                case (
                    ast.Assign(targets=[ast.Name(id=name)], value=value)
                    | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value)
                ):
                    values[name] = None
                    with suppress(TypeError, ValueError):
                        values[name] = ast.literal_eval(value)
    return values


def check_names(given: Iterable[str], declared: Iterable[str]) -> None:
    """Raise `SettingsError` for an unknown parameter.

    A parameter of another of our notebooks only draws a warning, so that one set of parameters
    can be passed to all of them.
    """
    declared = list(declared)
    if not (unused := [name for name in given if name not in declared]):
        return
    elsewhere = {name for path in packaged_notebooks() for name in declared_parameters(path) or {}}
    for name in unused:
        if name in elsewhere:
            warnings.warn(f"{name} is for another notebook, so it is ignored.", stacklevel=2)
        elif name in {setting.name for setting in fields(Settings)}:
            raise SettingsError(
                f"There is no parameter {name!r}. It is a setting: "
                f"pass it as -y 'settings: {{{name}: ...}}'."
            )
        else:
            hint = suggestion(name, declared) or suggestion(name, elsewhere)
            hint = hint or f" The parameters are: {', '.join(declared)}."
            raise SettingsError(f"There is no parameter {name!r}.{hint}")


def check_types(given: Mapping[str, object], defaults: Parameters) -> None:
    """Check each parameter against the type of its default. A default of None allows anything."""
    for name, value in given.items():
        if kind := _KIND_OF_DEFAULT.get(type(defaults.get(name))):
            require(_KIND_OF_NAME.get(name, kind), **{name: value})


def running_parameters() -> Parameters:
    """Check what papermill gave the notebook that is running, and return all its parameters.

    papermill passes parameters only as the code of a cell, so we read the kernel's history.
    The result is empty outside our notebooks and copies of them.
    """
    shell = get_ipython()
    cells = shell.history_manager.input_hist_raw if shell and shell.history_manager else []
    for index in reversed(range(len(cells))):
        defaults = _assignments(cells[index])
        if defaults.keys() >= _COMMON and not cells[index].startswith(_INJECTED):
            assert shell is not None
            following = "".join(cells[index + 1 : index + 2])
            names = _assignments(following) if following.startswith(_INJECTED) else {}
            check_names(names, defaults)
            check_types({n: shell.user_ns[n] for n in names if n in shell.user_ns}, defaults)
            return {name: shell.user_ns.get(name) for name in defaults}
    return {}
