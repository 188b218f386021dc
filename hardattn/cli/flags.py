"""Turn a command's flags into reading options and settings."""

import argparse
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from io import BufferedIOBase
from pathlib import Path
from typing import Any, cast

from hardattn.data.cldf import file_at
from hardattn.errors import SettingsError

STANDARD_INPUT = "standard input"
_WORDS = {"none": None, "null": None, "true": True, "false": False}
_MARKS = {"tab": "\t", "\\t": "\t", "space": " ", "none": ""}


def _mark(text: str) -> str:
    return _MARKS.get(text, text)


def _columns(text: str) -> list[str | None]:
    roles = {"skip": None, "": None, "tags": "features"}
    return [roles.get(role.strip(), role.strip()) for role in text.split(",")]


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _row_numbers(text: str) -> list[int]:
    return [] if text == "none" else [int(number) for number in text.split(",")]


_READING: dict[str, tuple[Any, str]] = {
    "columns": (_columns, "each column's role, such as skip,source,target,features"),
    "header_rows": (_row_numbers, "the numbers of the header's rows, such as 2,3; or none"),
    "languages": (_names, "two languages of a word list, such as Dutch,German"),
    "sheet": (str, "the name of a workbook's sheet"),
    "layout": (str, "long, wide, cmudict, words, aligned or conllu"),
    "source_sep": (_mark, "what separates source symbols: none, space, or any mark"),
    "target_sep": (_mark, "the same for target symbols"),
    "delimiter": (_mark, "what separates columns: tab, space, or any mark"),
    "encoding": (str, "such as cp1250"),
    "normalize": (lambda text: _WORDS.get(text.lower(), text), "NFC, NFD, NFKC, NFKD or none"),
}


def add_reading_flags(parser: argparse.ArgumentParser) -> None:
    """Add a flag for each argument of `read_dataset`."""
    group = parser.add_argument_group("how to read the input, where it is not detected")
    for name, (convert, meaning) in _READING.items():
        flag = f"--{name.replace('_', '-')}"
        group.add_argument(flag, type=convert, help=meaning, default=argparse.SUPPRESS, metavar="X")


def reading_options(flags: argparse.Namespace) -> dict[str, Any]:
    """Return the arguments of `read_dataset` that were given."""
    return {name: value for name, value in vars(flags).items() if name in _READING}


def settings_in(words: Sequence[str]) -> dict[str, Any]:
    """Read settings such as `--epochs 5 --hidden-size=64 --beam-search`."""
    settings: dict[str, Any] = {}
    name = None
    for word in words:
        if word.startswith("--"):
            flag, equals, text = word[2:].partition("=")
            settings[name := flag.replace("-", "_")] = _value(text) if equals else True
            name = None if equals else name
        elif name:
            settings[name], name = _value(word), None
        else:
            raise SettingsError(f"{word!r} belongs to no flag. Write a setting as --epochs 5.")
    return settings


def _value(text: str) -> object:
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    return _WORDS.get(text.lower(), text)


def open_input(file: str) -> tuple[AbstractContextManager[BufferedIOBase], str]:
    """Open a file, or standard input for "-", and return it with its name."""
    if file == "-":
        return nullcontext(cast(BufferedIOBase, sys.stdin.buffer)), STANDARD_INPUT
    path = Path(file).expanduser()
    file = str(file_at(path)) if path.is_dir() else file
    return Path(file).expanduser().open("rb"), file
