"""Keep the folders of this machine, and so its user's name, out of pages that are handed out."""

import os
import re
from pathlib import Path
from typing import Any

_START = re.compile(r"(?<![\w/.<+~…-])(?:/+|[A-Za-z]:[\\/]+)(?=\w)")
_END_OF_NAME = re.compile(r"[^\s/\\.](?!\w)")
_LONGEST_PATH = 500


def without_paths(value: Any, base: Path | None = None) -> Any:
    """Shorten the absolute paths in a text, or in all the texts of nested lists and dicts.

    A path becomes "…/" and its last name, or its whole way from `base` if it lies below that.
    """
    if isinstance(value, dict):
        return {key: without_paths(item, base) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [without_paths(item, base) for item in value]
    if not isinstance(value, str):
        return value
    pieces, done = [], 0
    for start in (match.start() for match in _START.finditer(value)):
        if start >= done and (path := _leading_path(value[start : start + _LONGEST_PATH])):
            pieces += [value[done:start], _shortened(Path(path), base)]
            done = start + len(path)
    return "".join(pieces) + value[done:]


def _leading_path(text: str) -> str:
    """Return the longest start of `text` that exists, since a name may have spaces in it."""
    starts = [text[: match.end()] for match in _END_OF_NAME.finditer(text.partition("\n")[0])]
    path = next(filter(os.path.exists, reversed(starts)), "")
    # A transcription such as /bin/ is no path, even if there is such a folder.
    is_deep = len(Path(path).parts) > 2 or re.match(r"[\\/]\w", text[len(path) :])
    return path if is_deep else ""


def _shortened(path: Path, base: Path | None) -> str:
    if path == Path.home():
        return "~"
    start = base if base and base in path.parents else path.parent
    return f"…/{path.relative_to(start).as_posix()}"
