"""The options that say how a file is read. They are checked before the file is opened."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field

from hardattn.errors import DataError, SettingsError, suggestion
from hardattn.validation import check_fields

ROLES = ("source", "target", "features")
Columns = Sequence[str | None] | Mapping[str, str]


def _text_encoding(name: str) -> str:
    try:
        "a".encode(name).decode(name, "replace")
    except LookupError as error:  # Python raises this for codecs such as "hex" too.
        raise ValueError(name) from error
    return name


_ROLES_WANTED = (
    "a list of 'source' and, at most once each, 'target' and 'features', with None for a column "
    "to leave out; or a dict from those names to the file's headings"
)
_ENCODINGS = "a text encoding, such as 'utf-8', 'utf-16', 'cp1252', 'cp1250' or 'cp1251'"
_LAYOUTS = "one of 'long', 'wide', 'cmudict', 'words', 'aligned'"
_NORMAL_FORMS = "one of 'NFC', 'NFD', 'NFKC', 'NFKD', or None (spelt null in YAML)"
_Role = Annotated[str, Field(pattern="^(source|target|features|)$")]
_Columns = Annotated[Sequence[_Role | None] | Mapping[_Role, Any], Field(description=_ROLES_WANTED)]
_Text = Annotated[str, Field(description="text")]
_Encoding = Annotated[str, AfterValidator(_text_encoding), Field(description=_ENCODINGS)]
_Delimiter = Annotated[str, Field(pattern=r'^[^"\r\n]$', description="one character, such as ','")]
_Layout = Annotated[str, Field(pattern="^(long|wide|cmudict|words|aligned)$", description=_LAYOUTS)]
_Sheet = Annotated[str | int, Field(description="a name, or a position from 0")]
_NormalForm = Annotated[str | None, Field(pattern="^NFK?[CD]$", description=_NORMAL_FORMS)]


@dataclass(frozen=True)
class ReadOptions:
    """The arguments of `read_dataset`. Except for `normalize`, None means "detect it"."""

    columns: _Columns | None = None
    source_sep: _Text | None = None
    target_sep: _Text | None = None
    encoding: _Encoding | None = None
    delimiter: _Delimiter | None = None
    layout: _Layout | None = None
    sheet: _Sheet | None = None
    normalize: _NormalForm = "NFC"

    @classmethod
    def from_dict(cls, options: Mapping[str, Any], parameter: str) -> Self:
        """Return the options in a dict. Errors call the dict `parameter`."""
        known = [option.name for option in fields(cls)]
        for name in options:
            if name not in known:
                raise SettingsError(
                    f"{parameter} takes {', '.join(known)}, not {name!r}.{suggestion(name, known)}"
                )
        return cls(**options)

    def __post_init__(self) -> None:
        check_fields(self, DataError)
        # A paradigm sheet has many columns of targets, so this rule depends on two options.
        once = [r for r in self.columns or () if r and (r, self.layout) != ("target", "wide")]
        if self.columns is not None and ("source" not in once or len(set(once)) < len(once)):
            raise DataError(f"columns must be {_ROLES_WANTED}, not {self.columns!r}.")

    @property
    def positions(self) -> list[str | None] | None:
        """The role of each column in order, or None if `columns` is not such a list."""
        if self.columns is None or isinstance(self.columns, Mapping):
            return None
        return [role or None for role in self.columns]

    @property
    def headings(self) -> dict[str, str]:
        """The heading of each role, or {} if `columns` is not such a dict."""
        named = self.columns if isinstance(self.columns, Mapping) else {}
        return {role: str(heading) for role, heading in named.items()}
