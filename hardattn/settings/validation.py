"""Check values with pydantic, and report a bad one in a sentence that names it.

A type here is `Annotated` with a description that completes the sentence "epochs must be ...".
"""

from dataclasses import fields
from functools import cache
from numbers import Integral, Real
from types import NoneType
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import Field, TypeAdapter, ValidationError

from hardattn.errors import SettingsError

Flag = Annotated[bool, Field(description="True or False")]
Count = Annotated[int, Field(ge=0, lt=2**63, description="a whole number of at least 0")]
PositiveCount = Annotated[int, Field(ge=1, lt=2**63, description="a whole number of at least 1")]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False, description="a number above 0")]
NotNegative = Annotated[
    float, Field(ge=0, allow_inf_nan=False, description="a number of at least 0")
]
Rate = Annotated[float, Field(ge=0, lt=1, description="a number from 0 to below 1")]
Share = Annotated[float, Field(ge=0, le=1, description="a number from 0 to 1")]

_adapter = cache(TypeAdapter)


def checked(name: str, value: object, kind: Any, error: type[ValueError] = SettingsError) -> Any:
    """Return `value` as a plain Python value of the type `kind`, or raise `error`.

    Text is never read as a number, nor a number as True or False. NumPy's numbers are accepted.
    """
    if isinstance(value, Real) and not isinstance(value, bool):
        value = int(value) if isinstance(value, Integral) else float(value)
    try:
        return _adapter(kind).validate_python(value, strict=True)
    except ValidationError:
        given = f"the text {value!r}" if isinstance(value, str) else repr(value)
        raise error(f"{name} must be {_description(kind)}, not {given}.") from None


def check_fields(instance: Any, error: type[ValueError] = SettingsError) -> None:
    """Check each field of a dataclass against its annotation, and store the plain value."""
    values = vars(instance)
    for field in fields(instance):
        values[field.name] = checked(field.name, values[field.name], field.type, error)


def _description(kind: Any) -> str:
    parts = get_args(kind)
    if kind is NoneType:
        return "None"
    if get_origin(kind) is Literal:
        return f"one of {', '.join(map(repr, parts))}"
    if get_origin(kind) is Annotated:
        return parts[-1].description
    return ", or ".join(map(_description, parts))
