"""Start a subcommand, and turn a user's mistake into a message without a traceback."""

import gc
import io
import sys
import warnings
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from typing import Any

from hardattn.cli.arguments import parse
from hardattn.storage.files import naming


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A console may lack the user's letters.
            stream.reconfigure(errors="backslashreplace")
    try:
        with _checked_output(), warnings.catch_warnings():
            warnings.showwarning = _show_warning
            flags = parse(arguments)
            _imported(flags.command)(flags)
    except BrokenPipeError:
        pass  # The reader has had enough, as `head` does.
    except (OSError, ValueError) as error:
        sys.exit(f"hardattn: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def _imported(command: str) -> Callable[[Namespace], None]:
    """Import only the subcommand that runs, so that none waits for the libraries of another."""
    # Importing PyTorch makes many objects and no garbage, so collecting would only take time.
    gc.disable()
    match command:
        case "train":
            from hardattn.cli.train import run
        case "predict":
            from hardattn.cli.predict import run
        case "align":
            from hardattn.cli.align import run
        case "export":
            from hardattn.cli.export import run
        case "init":
            from hardattn.cli.init import run
        case "run":
            from hardattn.cli.run import run
        case "sweep":
            from hardattn.cli.sweep import run
    gc.freeze()
    gc.enable()
    return run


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
