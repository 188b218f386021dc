"""papermill guesses the type of each parameter, so every one is checked on arrival."""

import os

from hardattn.errors import SettingsError

_KINDS: dict[str, tuple[tuple[type, ...], str]] = {
    "text": ((str,), "Pass it with -r, which keeps text as it is."),
    "a path": ((str, os.PathLike), "Pass it with -r, which keeps text as it is."),
    "True or False": ((bool,), "Pass it as -p NAME True."),
    "a whole number": ((int,), "Pass it as -p NAME 100."),
    "a dict": ((dict,), "Pass it as -y 'NAME: {key: value}'."),
}


def require(kind: str, **parameters: object) -> None:
    types, advice = _KINDS[kind]
    for name, value in parameters.items():
        if not isinstance(value, types) or (isinstance(value, bool) and bool not in types):
            how = advice.replace("NAME", name)
            raise SettingsError(f"The parameter {name} must be {kind}, not {value!r}. {how}")
