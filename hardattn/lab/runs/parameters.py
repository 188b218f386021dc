"""papermill guesses the type of each parameter and takes any name, so both are checked."""

import ast
import json
import os
import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Any

from IPython.core.getipython import get_ipython

from hardattn.errors import SettingsError, suggestion
from hardattn.lab.runs.catalogue import packaged_notebooks
from hardattn.settings import Settings

Parameters = dict[str, Any]

_KINDS: dict[str, tuple[tuple[type, ...], str]] = {
    "text": ((str,), "Pass it with -r, which keeps text as it is."),
    "a path": ((str, os.PathLike), "Pass it with -r, which keeps text as it is."),
    "True or False": ((bool,), "Pass it as -p NAME True."),
    "a whole number": ((int,), "Pass it as -p NAME 100."),
    "a number": ((int, float), "Pass it as -p NAME 0.5."),
    "a dict": ((dict,), "Pass it as -y 'NAME: {key: value}'."),
    "a list": ((list, tuple), "Pass it as -y 'NAME: [one, two]'."),
}
_KIND_OF_DEFAULT = {
    str: "text",
    bool: "True or False",
    int: "a whole number",
    float: "a number",
    dict: "a dict",
    list: "a list",
}
_ALSO_TAKES: dict[str, type] = {"words": list, "read_options": type(None)}
# A cell that sets all of these is the parameters cell of one of our notebooks.
_COMMON = {"corpus", "train_file", "output_dir"}
_INJECTED = "# Parameters\n"  # how papermill starts its cell


def require(kind: str, **parameters: object) -> None:
    types, advice = _KINDS[kind]
    for name, value in parameters.items():
        if not isinstance(value, types) or (isinstance(value, bool) and bool not in types):
            how = advice.replace("NAME", name)
            raise SettingsError(f"The parameter {name} must be {kind}, not {value!r}. {how}")


def declared_parameters(notebook: Path) -> Parameters | None:
    """The defaults in a notebook's parameters cell; None if it has no such cell."""
    try:
        cells = json.loads(notebook.read_bytes())["cells"]
    except (KeyError, TypeError, ValueError) as error:
        raise SettingsError(f"{notebook} is not a notebook.") from error
    for cell in cells:
        if "parameters" in cell["metadata"].get("tags", []):
            return _assignments("".join(cell["source"]))
    return None


def _assignments(code: str) -> Parameters:
    """The names that a cell sets, with their values if those are literals and else None."""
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
    """A parameter of another of our notebooks passes, so that one set can serve them all."""
    declared = list(declared)
    if not (unused := [name for name in given if name not in declared]):
        return
    elsewhere = {name for path in packaged_notebooks() for name in declared_parameters(path) or {}}
    for name in unused:
        if name in elsewhere:
            warnings.warn(f"The parameter {name} is for another notebook: no effect.", stacklevel=2)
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
    """Each parameter must be of its default's kind; one whose default is None may be anything."""
    for name, value in given.items():
        kind = _KIND_OF_DEFAULT.get(type(defaults.get(name)))
        if kind == "text" and isinstance(value, os.PathLike):
            continue
        if kind and not isinstance(value, _ALSO_TAKES.get(name, ())):
            require(kind, **{name: value})


def running_parameters() -> Parameters:
    """Check what papermill gave the notebook that is running, and return all its parameters.

    papermill tells a kernel nothing but the code of its cells, so that is where they are found.
    Outside our notebooks and copies of them, there are none.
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
