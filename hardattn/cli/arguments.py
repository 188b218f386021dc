"""The arguments of each subcommand, and how their text becomes values."""

import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

from hardattn.errors import SettingsError
from hardattn.version import __version__

_WORDS = {"none": None, "null": None, "true": True, "false": False}
_MARKS = {"tab": "\t", "\\t": "\t", "space": " ", "none": ""}
_MODEL = "a file that `hardattn train` or a notebook wrote"
_DEFAULT = "default: %(default)s"


def value_of(text: str) -> object:
    """Return the number, truth value or None that `text` spells, or else the text itself."""
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    return _WORDS.get(text.lower(), text)


def _mark(text: str) -> str:
    return _MARKS.get(text, text)


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _columns(text: str) -> list[str | None]:
    return [{"skip": None, "": None, "tags": "features"}.get(role, role) for role in _names(text)]


def _row_numbers(text: str) -> list[int]:
    return [] if text == "none" else [int(number) for number in text.split(",")]


# Each argument of `read_dataset` is a flag, with a function that reads its text.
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
    "normalize": (value_of, "NFC, NFD, NFKC, NFKD or none"),
}


def parse(arguments: Sequence[str] | None) -> Namespace:
    """Return the flags. `reading` holds the reading options, and `settings` those of `train`."""
    parser, words = _parser(), list(sys.argv[1:] if arguments is None else arguments)
    flags, others = parser.parse_known_args(words)
    if others and flags.command != "train":
        parser.error(f"unrecognized arguments: {' '.join(others)}")
    # argparse knows no settings, so in `train --epochs 5 words.tsv` it takes 5 for the file.
    if not all(word.startswith("--") for word in others) and not _is_input(flags.file):
        for at, (flag, value) in enumerate(pairwise(words)):
            if value == flags.file and flag in others and "=" not in flag:
                return parse([*words[:at], f"{flag}={value}", *words[at + 2 :]])
    flags.reading = {name: value for name, value in vars(flags).items() if name in _READING}
    flags.settings = _settings_in(others)
    return flags


def _is_input(name: str) -> bool:
    return name == "-" or Path(name).expanduser().exists()


def _parser() -> ArgumentParser:
    description = "Train and apply edit transducers, and run the notebooks."
    parser = ArgumentParser("hardattn", description=description)
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    # The commands share these three sets of arguments.
    writes = ArgumentParser(add_help=False)
    writes.add_argument("--overwrite", action="store_true", help="replace files of yours")
    reads = ArgumentParser(add_help=False, parents=[writes], argument_default=SUPPRESS)
    group = reads.add_argument_group("how to read the input, where it is not detected")
    for name, (convert, meaning) in _READING.items():
        group.add_argument(f"--{name.replace('_', '-')}", type=convert, help=meaning, metavar="X")
    applies = ArgumentParser(add_help=False, parents=[reads])
    applies.add_argument("model", help=_MODEL)
    applies.add_argument("file", nargs="?", default="-", help="default: standard input")

    def command(name: str, meaning: str, *shared: ArgumentParser, **more: Any) -> Callable:
        return commands.add_parser(name, help=meaning, parents=shared, **more).add_argument

    epilog = "Any setting is a flag too, as in --effort quick --decoder position --beam-search."
    add = command("train", "train a model on a file", reads, epilog=epilog, allow_abbrev=False)
    add("file", help="pairs in any format that hardattn reads; - is standard input")
    add("-o", "--output", default="model.safetensors", help=_DEFAULT)
    add("--dev", metavar="FILE", help="pairs that choose the best epoch")
    add("--checked", metavar="FILE", help="a check list with your decisions")

    add = command("predict", "answer each line of a file or a pipe", applies)
    add("-o", "--output", metavar="FILE", help="write a .xlsx, .csv, .conllu, .tsv or .jsonl file")
    add("-n", "--nbest", "--n-best", type=int, metavar="N", help="rank N answers")
    add("--format", choices=["tsv", "jsonl"], help="default: tsv")
    add("--jsonl", dest="format", action="store_const", const="jsonl", help="as --format jsonl")
    add("--confidence", action="store_true", help="add the chance that each answer is right")
    add("--check-list", metavar="FILE", help="also list the answers here, the least sure first")
    add("--checked", metavar="FILE", help="a check list with your decisions")
    add("--lexicon", metavar="FILE", help="answer known words from this file")

    add = command("align", "align each pair of a file or a pipe", applies)
    add("-o", "--output", metavar="FILE", help="write this text file instead")
    add("--format", choices=["aligned", "pharaoh", "phonetisaurus"], default="aligned")

    add = command("export", "write a model as a module for Node and browsers", writes)
    add("model", help=_MODEL)
    add("-o", "--output", default="model.mjs", help=_DEFAULT)

    add = command("init", "copy the notebooks to a folder; replaces no file")
    add("folder", nargs="?", default="notebooks", help=_DEFAULT)

    add = command("run", "run notebooks through papermill and write a report", writes)
    add("notebooks", nargs="*", help="files, folders or names like 02; default: all")
    meaning = "set a parameter; VALUE is read as the type of the parameter's default"
    add("-p", "-r", dest="pairs", nargs=2, action="append", metavar=("NAME", "VALUE"), help=meaning)
    add("-y", dest="yaml", action="append", help="set parameters as YAML")

    add = command("sweep", "train a grid of models and tabulate them", writes)
    add("grid", help="a YAML file of corpora, decoders, settings and seeds")
    add("--dry-run", action="store_true", help="check the grid and list its runs")
    add = commands.choices["sweep"].add_mutually_exclusive_group().add_argument
    add("--workers", type=int, metavar="N", help="runs at once; default: all cores")
    add("--scheduler", metavar="ADDRESS", help="use this Dask scheduler's workers")
    return parser


def _settings_in(words: Sequence[str]) -> dict[str, Any]:
    """Read settings such as `--epochs 5 --hidden-size=64 --beam-search`."""
    settings: dict[str, Any] = {}
    name = None
    for word in words:
        if word.startswith("--"):
            flag, equals, text = word[2:].partition("=")
            settings[name := flag.replace("-", "_")] = value_of(text) if equals else True
            name = None if equals else name
        elif name:
            settings[name], name = value_of(word), None
        else:
            raise SettingsError(f"{word!r} belongs to no flag. Write a setting as --epochs 5.")
    return settings
