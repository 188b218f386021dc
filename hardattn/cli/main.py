"""The `hardattn` command, which trains and applies models, and runs notebooks and sweeps.

Each subcommand imports what it needs, so that `--help` and most refusals come at once.
"""

import argparse
import gc
import io
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path
from typing import Any

from hardattn.cli.flags import add_reading_flags
from hardattn.errors import SettingsError
from hardattn.runs.catalogue import copy_notebooks, find_notebooks
from hardattn.storage.files import naming
from hardattn.version import __version__


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="hardattn", description="Train and apply edit transducers, and run the notebooks."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    _add_model_commands(commands)

    init = commands.add_parser("init", help="copy the notebooks to a folder; replaces no file")
    init.add_argument("folder", nargs="?", default="notebooks", help="default: notebooks")
    init.set_defaults(command=_init)

    run = commands.add_parser("run", help="run notebooks through papermill and write a report")
    run.add_argument("notebooks", nargs="*", help="files, folders or names like 02; default: all")
    run.add_argument(
        "-p",
        "-r",
        dest="pairs",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="set a parameter; VALUE is read as the type of the parameter's default",
    )
    run.add_argument("-y", dest="yaml", action="append", default=[], help="set parameters as YAML")
    run.set_defaults(command=_run)

    sweep = commands.add_parser("sweep", help="train a grid of models and tabulate them")
    sweep.add_argument("grid", help="a YAML file of corpora, decoders, settings and seeds")
    where = sweep.add_mutually_exclusive_group()
    where.add_argument("--workers", type=int, metavar="N", help="runs at once; default: all cores")
    where.add_argument("--scheduler", metavar="ADDRESS", help="use this Dask scheduler's workers")
    sweep.add_argument("--dry-run", action="store_true", help="check the grid and list its runs")
    sweep.set_defaults(command=_sweep)
    for writer in (run, sweep):
        writer.add_argument("--overwrite", action="store_true", help="replace files of yours")
    return parser


def _add_model_commands(commands: Any) -> None:
    train = commands.add_parser(
        "train",
        help="train a model on the pairs of a file",
        epilog="Any setting is a flag too, as in --effort quick --decoder position --beam-search.",
        allow_abbrev=False,
    )
    train.add_argument("file", help="pairs in any format that hardattn reads; - is standard input")
    train.add_argument("-o", "--output", default="model.safetensors", help="default: %(default)s")
    train.add_argument("--dev", metavar="FILE", help="pairs that choose the best epoch")
    predict = commands.add_parser("predict", help="answer each line of a file or a pipe")
    align = commands.add_parser("align", help="align each pair of a file or a pipe")
    for command in (predict, align):
        command.add_argument("model", help="a file that `hardattn train` or a notebook wrote")
        command.add_argument("file", nargs="?", default="-", help="default: standard input")
    predict.add_argument("-n", "--nbest", "--n-best", type=int, metavar="N", help="rank N answers")
    predict.add_argument("--format", choices=["tsv", "jsonl"], help="default: tsv")
    predict.add_argument(
        "--jsonl", dest="format", action="store_const", const="jsonl", help="as --format jsonl"
    )
    predict.add_argument(
        "--confidence", action="store_true", help="add the chance that each answer is right"
    )
    predict.add_argument(
        "--check-list", metavar="FILE", help="also list the answers here, the least sure first"
    )
    for command in (train, predict):
        command.add_argument("--checked", metavar="FILE", help="a check list with your decisions")
    predict.add_argument("--lexicon", metavar="FILE", help="answer known words from this file")
    predict.add_argument(
        "-o", "--output", metavar="FILE", help="write a .xlsx, .csv, .conllu, .tsv or .jsonl file"
    )
    align.add_argument(
        "--format", choices=["aligned", "pharaoh", "phonetisaurus"], default="aligned"
    )
    align.add_argument("-o", "--output", metavar="FILE", help="write this text file instead")
    for command, function in {train: _train, predict: _predict, align: _align}.items():
        command.add_argument("--overwrite", action="store_true", help="replace a file of yours")
        add_reading_flags(command)
        command.set_defaults(command=function)

    export = commands.add_parser("export", help="write a model as a module for Node and browsers")
    export.add_argument("model", help="a file that `hardattn train` or a notebook wrote")
    export.add_argument("-o", "--output", default="model.mjs", help="default: %(default)s")
    export.add_argument("--overwrite", action="store_true", help="replace a file of yours")
    export.set_defaults(command=_export)


@contextmanager
def _loading_command() -> Iterator[None]:
    """Import a command's module in this block, and prepare standard output for its answers."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # The answers are data, whatever the locale.
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")
    # Importing PyTorch makes many objects and no garbage, so collecting would only take time.
    gc.disable()
    yield
    gc.freeze()
    gc.enable()


def _train(options: argparse.Namespace) -> None:
    with _loading_command():
        from hardattn.cli import train
    train.run(options)


def _predict(options: argparse.Namespace) -> int:
    with _loading_command():
        from hardattn.cli import predict
    return predict.run(options)


def _align(options: argparse.Namespace) -> int:
    with _loading_command():
        from hardattn.cli import align
    return align.run(options)


def _export(options: argparse.Namespace) -> None:
    with _loading_command():
        from hardattn.cli import export
    export.run(options)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command. A user's mistake ends it with a message and no traceback."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A console may lack the user's letters.
            stream.reconfigure(errors="backslashreplace")
    try:
        with _checked_output(), warnings.catch_warnings():
            warnings.showwarning = _show_warning
            parser = _parser()
            options, others = parser.parse_known_args(arguments)
            options.settings = others
            if others and "dev" not in options:  # Only `train` takes settings as flags.
                parser.error(f"unrecognized arguments: {' '.join(others)}")
            if failed := options.command(options):
                sys.exit(f"hardattn: {failed:,} line(s) got no answer.")
    except BrokenPipeError:
        pass  # The reader has had enough, as `head` does.
    except (OSError, ValueError) as error:
        sys.exit(f"hardattn: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


class _StandardOutput(io.FileIO):
    """The file behind standard output. Its errors name it."""

    def write(self, content: Any) -> int:
        with naming("standard output"):
            return super().write(content)


@contextmanager
def _checked_output() -> Iterator[None]:
    """Make sure that a block's standard output is written whole, or else raise `OSError`.

    With PYTHONUNBUFFERED, Python's own stream drops whatever a full disk does not take. A buffer
    tries to write the rest, and so gets the error.
    """
    old = sys.__stdout__
    if old is None or old is not sys.stdout or old.isatty():
        yield
        return
    old.flush()
    buffer = io.BufferedWriter(_StandardOutput(old.fileno(), "w", closefd=False))
    new = io.TextIOWrapper(buffer, old.encoding, old.errors, line_buffering=old.write_through)
    with new, redirect_stdout(new):
        yield


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    """Print a warning without its line of code, which means nothing to the user."""
    print(f"hardattn: warning: {message}", file=sys.stderr)


def _init(options: argparse.Namespace) -> None:
    folder = Path(options.folder).expanduser()
    for name, outcome in copy_notebooks(folder).items():
        print(f"{folder / name}: {outcome}")
    print(f'\nOpen them with: jupyter lab "{folder}"')


def _run(options: argparse.Namespace) -> None:
    from hardattn.runs.parameters import check_names, check_types, declared_parameters

    notebooks = find_notebooks(options.notebooks)
    declared = [declared_parameters(notebook) for notebook in notebooks]
    defaults = {name: default for each in declared for name, default in (each or {}).items()}
    parameters: dict[str, Any] = {}
    for text in options.yaml:
        if not isinstance(mapping := _from_yaml(text), dict):
            raise SettingsError(f"-y takes a mapping like 'settings: {{seed: 1}}', not {text!r}.")
        parameters |= mapping
    parameters |= {name: _typed(text, defaults.get(name)) for name, text in options.pairs}
    check_types(parameters, defaults | {"output_dir": ""})
    output_dir = parameters.pop("output_dir", "results")
    if None not in declared:  # A notebook without a parameters cell takes any name.
        check_names(parameters, defaults)

    from papermill.exceptions import PapermillExecutionError

    from hardattn.runs.suite import run_notebooks

    try:
        run_notebooks(notebooks, Path(output_dir), parameters, options.overwrite)
    except PapermillExecutionError as error:
        sys.exit(
            f"hardattn: {error.ename}: {error.evalue}\n"
            f"The notebook, up to that error, is in {Path(output_dir, 'notebooks')}."
        )


def _sweep(options: argparse.Namespace) -> None:
    from hardattn.runs.sweeps.sweep import run_sweep

    if options.workers is not None and options.workers < 1:
        raise SettingsError(f"--workers is {options.workers}, but must be 1 or more.")
    flags = {name: vars(options)[name] for name in ("scheduler", "workers", "overwrite", "dry_run")}
    if failed := run_sweep(Path(options.grid).expanduser(), **flags):
        sys.exit(f"hardattn: {failed} run(s) failed. The same command tries them again.")


def _typed(text: str, default: object) -> object:
    """Read a value as the type of its default, so that the word 007 does not become a number."""
    if isinstance(default, str):
        return text
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    return None if text == "None" else _from_yaml(text)


def _from_yaml(text: str) -> object:
    import yaml

    try:
        return yaml.safe_load(text)
    except yaml.YAMLError as error:
        raise SettingsError(f"{text!r} is not YAML: {error}") from error
