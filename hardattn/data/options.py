"""The options that say how a file is read. They are checked before the file is opened."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field

from hardattn.errors import DataError, SettingsError, suggestion
from hardattn.settings.validation import check_fields
from hardattn.text.notation import Notation

ROLES = ("source", "target", "features")
Columns = Sequence[str | None] | Mapping[str, str | Sequence[str]]
FLAGS, CONTROLS, TYPED = "the command", "the widget", "a text field"
MORE_OPTIONS = "layout", "delimiter", "encoding", "normalize"  # A form folds these away.
_OURS = "given_as", "verbatim"  # These fields are not for users to set.


def _text_encoding(name: str) -> str:
    try:
        "a".encode(name).decode(name, "replace")
    except LookupError as error:  # Python raises this for codecs such as "hex" too.
        raise ValueError(name) from error
    return name


_ROLES_WANTED = (
    "a list of 'source' and any of 'target' and 'features', with None for a column to leave "
    "out; or a dict from those names to the file's headings"
)
_ENCODINGS = "a text encoding, such as 'utf-8', 'utf-16', 'cp1252', 'cp1250' or 'cp1251'"
_TWO_LANGUAGES = "the names of two different languages, such as ('Dutch', 'German')"
_NORMAL_FORMS = "one of 'NFC', 'NFD', 'NFKC', 'NFKD', or None (spelt null in YAML)"
_Role = Annotated[str, Field(pattern="^(source|target|features|)$")]
_Columns = Annotated[Sequence[_Role | None] | Mapping[_Role, Any], Field(description=_ROLES_WANTED)]
_Text = Annotated[str, Field(description="text")]
_Encoding = Annotated[str, AfterValidator(_text_encoding), Field(description=_ENCODINGS)]
_Delimiter = Annotated[str, Field(pattern=r'^[^"\r\n]$', description="one character, such as ','")]
_Rows = Annotated[Sequence[int], Field(description="a list of row numbers, such as [1] or []")]


@dataclass(frozen=True)
class ReadOptions:
    """The arguments of `read_dataset`. Except for `normalize`, None means "detect it"."""

    columns: _Columns | None = None
    source_sep: _Text | None = None
    target_sep: _Text | None = None
    encoding: _Encoding | None = None
    delimiter: _Delimiter | None = None
    layout: Literal["long", "wide", "cmudict", "words", "aligned", "conllu"] | None = None
    sheet: Annotated[str | int, Field(description="a name, or a position from 0")] | None = None
    normalize: Annotated[str | None, Field(pattern="^NFK?[CD]$", description=_NORMAL_FORMS)] = "NFC"
    header_rows: _Rows | None = None
    languages: Annotated[Sequence[str], Field(description=_TWO_LANGUAGES)] | None = None
    # This is how the user gave them: as arguments, in one of the three ways above, or in a dict.
    given_as: _Text = ""
    verbatim: bool = False  # A corpus's scorer expects each cell as it stands, even a dash.

    @classmethod
    def from_dict(cls, options: Mapping[str, Any], parameter: str) -> Self:
        """Return the options in a dict. Errors call the dict `parameter`."""
        known = [option.name for option in fields(cls) if option.name not in _OURS]
        for name in (name for name in options if name not in known):
            hint = suggestion(name, known)
            raise SettingsError(f"{parameter} takes {', '.join(known)}, not {name!r}.{hint}")
        return cls(**options, given_as=parameter)

    @classmethod
    def for_corpus(cls, notation: Notation) -> Self:
        """Return the options of a tab-separated file whose notation is known."""
        return cls(
            *notation[:3],
            delimiter="\t",
            normalize=notation.normalize,
            header_rows=[],
            verbatim=True,
        )

    def __post_init__(self) -> None:
        check_fields(self, DataError)
        if self.columns is not None and list(self.columns).count("source") != 1:
            raise DataError(f"columns must be {_ROLES_WANTED}, not {self.columns!r}.")
        if (names := self.languages) is not None:
            if isinstance(names, str) or not len(names) == len(set(map(str.casefold, names))) == 2:
                raise DataError(f"languages must be {_TWO_LANGUAGES}, not {names!r}.")
            if self.columns is not None:
                raise DataError("languages already says which columns to read: leave out columns.")
            object.__setattr__(self, "languages", list(names))  # JSON and YAML have no tuples.

    @property
    def chosen(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        values = {f.name: v for f in fields(self) if (v := getattr(self, f.name)) != f.default}
        return {name: value for name, value in values.items() if name not in _OURS}

    def advice(self, **changes: Any) -> str:
        """Say how to ask for these options, in the form in which this user gives options."""
        if self.given_as == FLAGS:
            flags = (f"--{k.replace('_', '-')}={shlex.quote(_flag(v))}" for k, v in changes.items())
            return f"pass {' '.join(flags)}"
        if self.given_as in (CONTROLS, TYPED):
            names = " and ".join(_control(name, value) for name, value in changes.items())
            upload = "upload the words as a file, and then " * (self.given_as == TYPED)
            return f"{upload}choose {names} in the form"
        if self.given_as:
            return f"set {self.given_as} = {self.chosen | changes}"
        return "pass " + ", ".join(f"{name}={value!r}" for name, value in changes.items())

    @property
    def positions(self) -> list[str | None] | None:
        """The role of each column in order, or None if `columns` is not such a list."""
        if self.columns is None or isinstance(self.columns, Mapping):
            return None
        return [role or None for role in self.columns]

    @property
    def headings(self) -> dict[str, str]:
        """The role of each heading that `columns` names, or {} if it is no dict."""
        named = self.columns if isinstance(self.columns, Mapping) else {}
        lists = {k: v if isinstance(v, list | tuple) else [v] for k, v in named.items()}
        return {str(name): role for role, names in lists.items() for name in names}


def _control(name: str, value: object) -> str:
    """Name the control of a form that sets an option."""
    if name == "columns" and isinstance(value, list):
        roles = (str(role or "leave out").replace("features", "tags") for role in value)
        return f"the roles “{', '.join(roles)}” above the columns"
    label = name.replace("_sep", " symbols").replace("_", " ")
    return f"the {label}" + " (under More options)" * (name in MORE_OPTIONS)


def _flag(value: object) -> str:
    if isinstance(value, list):
        return ",".join(str(item or "skip") for item in value) or "none"
    return "none" if value is None else str(value).replace("\t", "tab")
