"""What a user can say about a file, checked before it is opened."""

import codecs
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

from hardattn.errors import DataError, SettingsError, suggestion

ROLES = ("source", "target", "features")
Columns = Sequence[str | None] | Mapping[str, str]

_CHOICES = {
    "layout": ("long", "wide", "cmudict", "words", None),
    "normalize": ("NFC", "NFD", "NFKC", "NFKD", None),
}


@dataclass(frozen=True)
class ReadOptions:
    """The arguments of `read_dataset`. Except for `normalize`, None means "detect it"."""

    columns: Columns | None = None
    source_sep: str | None = None
    target_sep: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    layout: str | None = None
    sheet: str | int | None = None
    normalize: str | None = "NFC"

    @classmethod
    def from_dict(cls, options: Mapping[str, Any], parameter: str) -> Self:
        known = [option.name for option in fields(cls)]
        for name in options:
            if name not in known:
                raise SettingsError(
                    f"{parameter} takes {', '.join(known)}, not {name!r}.{suggestion(name, known)}"
                )
        return cls(**options)

    def __post_init__(self) -> None:
        for name in ("source_sep", "target_sep", "encoding", "delimiter"):
            if not isinstance(getattr(self, name), str | None):
                raise DataError(f"{name} must be text, not {getattr(self, name)!r}.")
        for name, choices in _CHOICES.items():
            if (value := getattr(self, name)) not in choices:
                raise DataError(
                    f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}."
                    + (" In YAML, None is spelt null." if value == "None" else "")
                )
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in '"\r\n'):
            raise DataError(
                f"delimiter must be one character, such as ',', not {self.delimiter!r}."
            )
        if isinstance(self.sheet, bool) or not isinstance(self.sheet, str | int | None):
            raise DataError(f"sheet must be a name, or a position from 0, not {self.sheet!r}.")
        if self.encoding is not None:
            try:
                codecs.lookup(self.encoding)
            except LookupError:
                raise DataError(
                    f"There is no encoding {self.encoding!r}. "
                    "Usual ones are 'utf-8', 'utf-16', 'cp1252', 'cp1250' and 'cp1251'."
                ) from None
        if self.columns is not None:
            self._check_columns(self.columns)

    def _check_columns(self, columns: Columns) -> None:
        roles = (
            [role for role in columns if role] if isinstance(columns, Mapping | Sequence) else []
        )
        once = [role for role in roles if role != "target" or self.layout != "wide"]
        if "source" not in roles or any(r not in ROLES or once.count(r) > 1 for r in roles):
            raise DataError(
                f"columns is {columns!r}, but must be a list of 'source' and, at most once each, "
                "'target' and 'features', with None for a column to leave out; or a dict from "
                "those names to the file's headings."
            )

    @property
    def positions(self) -> list[str | None] | None:
        """`columns`, if it gives the role of each column in order."""
        if self.columns is None or isinstance(self.columns, Mapping):
            return None
        return [role or None for role in self.columns]

    @property
    def headings(self) -> dict[str, str]:
        """`columns`, if it gives the heading of each role."""
        named = self.columns if isinstance(self.columns, Mapping) else {}
        return {role: str(heading) for role, heading in named.items()}
