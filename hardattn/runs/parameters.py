"""Check a notebook's parameters, because papermill accepts any name and guesses each type."""

import ast
import json
import os
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import Annotated, Any, get_args

from IPython.core.getipython import get_ipython
from pydantic import Field, InstanceOf, PositiveInt

from hardattn.errors import SettingsError, suggestion, warn
from hardattn.runs.catalogue import packaged_notebooks
from hardattn.settings import DEFAULTS
from hardattn.settings.limits import MAX_BEAMS
from hardattn.settings.validation import checked
from hardattn.views.downloads import has_a_user

Parameters = dict[str, Any]


def _kind(annotation: Any, description: str, advice: str, **bounds: Any) -> Any:
    """Return a type for `checked`. The advice says how to pass such a value through papermill."""
    return Annotated[annotation, advice, Field(description=description, **bounds)]


_AS_TEXT = "Pass it with -r, which keeps text as it is."
_AS_DICT = "Pass it as -y 'NAME: {key: value}'."
_AS_LIST = "Pass it as -y 'NAME: [one, two]'."
# A parameter must be of the same kind as its default, unless its name asks for another.
_KIND_OF_DEFAULT = {
    str: _kind(str | InstanceOf[os.PathLike], "text or a path", _AS_TEXT),
    bool: _kind(bool, "True or False", "Pass it as -p NAME True."),
    int: _kind(int, "a whole number", "Pass it as -p NAME 100."),
    float: _kind(float, "a number", "Pass it as -p NAME 0.5."),
    dict: _kind(dict, "a dict", _AS_DICT),
    list: _kind(list | tuple, "a list", _AS_LIST),
}
_Sizes = list[PositiveInt] | tuple[PositiveInt, ...]
_KIND_OF_NAME = {
    **dict.fromkeys(["corpus", "source", "target", "tags"], _kind(str, "text", _AS_TEXT)),
    **dict.fromkeys(["read_options", "input_options"], _kind(dict | None, "a dict", _AS_DICT)),
    "words": _kind(str | list[str] | tuple[str, ...], "text or a list of texts", _AS_TEXT),
    "sizes": _kind(_Sizes, "a list of positive whole numbers", _AS_LIST),
    "max_pairs": _kind(int, "a whole number of at least 0", "0 means all rows.", ge=0),
    "n_best": _kind(
        int, "a whole number", f"Its limits are 1 and {MAX_BEAMS:,}.", ge=1, le=MAX_BEAMS
    ),
}
# Each of our notebooks that loads data has these parameters.
_COMMON = {"corpus", "train_file", "output_dir"}
_Literal = str | int | float | list | dict | None  # papermill can pass only such values.


def require(**arguments: object) -> None:
    """Check each argument as if it were the notebooks' parameter of that name."""
    check_types(arguments, _packaged_parameters())


def check_types(given: Parameters, defaults: Parameters) -> None:
    """Raise `SettingsError` for a value of the wrong type. A default of None allows anything."""
    for name, value in given.items():
        if kind := _KIND_OF_DEFAULT.get(type(defaults.get(name))):
            kind = _KIND_OF_NAME.get(name, kind)
            try:
                checked(f"The parameter {name}", value, kind)
            except SettingsError as error:
                advice = get_args(kind)[1].replace("NAME", name)
                raise SettingsError(f"{error} {advice}") from None


def check_names(given: Collection[str], declared: Collection[str]) -> None:
    """Raise `SettingsError` for a parameter that is not declared.

    A parameter of another of our notebooks only draws a warning, so that one set of parameters
    can be passed to all of them.
    """
    for name in (name for name in given if name not in declared):
        if name not in _packaged_parameters():
            hint = _hint(name, declared) or f" The parameters are: {', '.join(declared)}."
            raise SettingsError(f"There is no parameter {name!r}.{hint}")
        warn(f"{name} is for another notebook, so it is ignored.")


def _hint(name: str, declared: Collection[str]) -> str:
    """Say what an unknown parameter was probably meant to be, or return ""."""
    if name in DEFAULTS:
        return f" It is a setting: pass it as -y 'settings: {{{name}: ...}}'."
    return suggestion(name, declared) or suggestion(name, _packaged_parameters())


def declared_parameters(notebook: Path) -> Parameters | None:
    """Return the defaults in a notebook's parameters cell, or None if it has no such cell.

    A default that is not a literal is returned as None.
    """
    try:
        cells = json.loads(notebook.read_bytes())["cells"]
    except (KeyError, TypeError, ValueError) as error:
        raise SettingsError(f"{notebook} is not a notebook.") from error
    tagged = [cell for cell in cells if "parameters" in cell["metadata"].get("tags", [])]
    if not tagged:
        return None
    defaults: Parameters = {}
    with suppress(SyntaxError):
        for line in ast.parse("".join(tagged[0]["source"])).body:
            match line:
                case (
                    ast.Assign(targets=[ast.Name(id=name)], value=value)
                    | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value)
                ):
                    defaults[name] = None
                    with suppress(TypeError, ValueError):
                        defaults[name] = ast.literal_eval(value)
    return defaults


@cache
def _packaged_parameters() -> Parameters:
    """Return every parameter of the notebooks that come with hardattn, with a default."""
    declared = (declared_parameters(path) or {} for path in packaged_notebooks())
    return {name: default for each in declared for name, default in each.items()}


def notebook_parameters() -> Parameters:
    """Return the parameters of the running notebook, or {} if it is no copy of one of ours.

    Parameters are the notebook's variables. Python keeps those in the order of their creation:
    first the parameters cell's, then any others that papermill passed, and then the imports.

    Raises:
        SettingsError: The notebook runs unattended, with a misspelt or mistyped parameter.
    """
    shell, known = get_ipython(), _packaged_parameters()
    if shell is None or not _COMMON.issubset(variables := shell.user_ns):
        return {}

    def may_be_parameter(name: str) -> bool:
        return name in known or isinstance(variables[name], _Literal)

    names = [name for name in variables if name[0] != "_" and name not in shell.user_ns_hidden]
    end = max(map(names.index, _COMMON))
    last = list(takewhile(may_be_parameter, names[end:]))
    parameters = {name: variables[name] for name in (*filter(may_be_parameter, names[:end]), *last)}
    if not has_a_user():
        check_types({n: v for n, v in parameters.items() if isinstance(v, _Literal)}, known)
        # Among the last names, an unknown one is either misspelt or the user's own parameter.
        for name in last:
            if name not in known and (hint := _hint(name, known)):
                raise SettingsError(
                    f"There is no parameter {name!r}.{hint} If you have added it to the notebook, "
                    "move it above output_dir."
                )
    return parameters
