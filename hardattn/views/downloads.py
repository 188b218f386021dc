"""Show links that download the files that a notebook has written."""

import base64
import os
from collections.abc import Iterable
from html import escape
from pathlib import Path
from urllib.parse import quote

from IPython.core.getipython import get_ipython
from IPython.display import display

_MOST_EMBEDDED_BYTES = 30_000_000
# What goes into a link is saved with the notebook. Models and pages hold weights, so they stay out.
_EMBEDDED = {".tsv", ".csv", ".xlsx", ".conllu", ".json", ".jsonl", ".tex", ".txt", ".corpus"}


def has_a_user() -> bool:
    """Return whether a person runs this cell in Jupyter, rather than papermill or a script."""
    kernel = getattr(get_ipython(), "kernel", None)
    request = kernel.get_parent().get("content", {}) if kernel else {}
    # A request to run a cell says whether someone is there to type, and a click names its widget.
    return bool(request.get("allow_stdin") or request.get("comm_id"))


def downloads_output(paths: Iterable[Path]) -> dict[str, str]:
    """Return a notebook output, by MIME type, that has a link for each of these files."""
    files = list(dict.fromkeys(path.resolve() for path in paths if path.is_file()))
    html = f"<b>Download</b><ul>{''.join(f'<li>{_link(file)}</li>' for file in files)}</ul>"
    return {"text/html": html, "text/plain": "\n".join(map(str, files))}


def show_downloads(paths: Iterable[Path]) -> None:
    """Display a link for each of these files."""
    display(downloads_output(paths), raw=True)


def _link(file: Path) -> str:
    # JupyterLab serves what lies below the notebook's folder. Any other table goes into the link.
    if file.is_relative_to(Path.cwd()):
        address = quote(os.fsencode(file.relative_to(Path.cwd()).as_posix()))
    elif file.suffix.lower() in _EMBEDDED and file.stat().st_size <= _MOST_EMBEDDED_BYTES:
        content = base64.b64encode(file.read_bytes()).decode()
        address = f"data:application/octet-stream;base64,{content}"
    else:
        return escape(f"{file} has no link, because it lies outside the notebook’s folder.")
    name = escape(file.name)
    return f'<a href="{address}" download="{name}" class="mathjax_ignore tex2jax_ignore">{name}</a>'
