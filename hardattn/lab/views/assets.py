"""Put the scripts and style sheets of web/ into widgets and into pages that work offline.

A *view* is "explorer" or "browser". Neither a widget nor a single saved file can import a
neighbouring module, so `make bundle` builds self-contained scripts for each view in web/dist.
"""

import json
import os
from html import escape
from pathlib import Path
from typing import Any

from hardattn.errors import DataError
from hardattn.files import write_atomically
from hardattn.lab.views.labels import COLOURS

_WEB = Path(__file__).with_name("web")
# The MIME type under which a widget's output holds its view's name and the HTML of `saved_view`.
SAVED_VIEW = "application/vnd.hardattn.view+json"
_GENERATOR = '<meta name="generator" content="hardattn">'


def _read(name: str) -> str:
    return (_WEB / name).read_text(encoding="utf-8")


def widget_script(view: str) -> str:
    """Return the JavaScript module with which anywidget draws `view`."""
    return _read(f"dist/{view}.js")


def style_sheet(*views: str) -> str:
    """Return the CSS that all views share, followed by the CSS of each of `views`."""
    colours = "".join(f"--ha-action-{action.value}:{colour};" for action, colour in COLOURS.items())
    parts = "base", "lattice", *views
    return f".ha{{{colours}}}\n" + "".join(_read(f"{part}.css") for part in parts)


def saved_view(view: str, saved: dict[str, Any]) -> str:
    """Return an HTML element that holds `saved` as JSON, for `saved_script(view)` to draw."""
    # Escape "<", so that a symbol such as "</script>" cannot end the element.
    data = json.dumps(saved, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c")
    return f'<script type="application/json" data-view="{view}">{data}</script>'


def saved_script(view: str) -> str:
    """Return a script element that draws every `saved_view` of this kind on its page.

    Each drawing replaces the whole content of the element that contains the `saved_view`.
    """
    script = _read(f"dist/saved_{view}.js")
    return f'<script type="module">{script}</script>'


def offline_page(title: str, style: str, body: str) -> bytes:
    """Return a complete HTML page whose security policy forbids all network requests."""
    policy = (
        "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:"
    )
    return f"""<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">{_GENERATOR}
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}</title>
<style>{style}</style></head>
<body>{body}</body></html>
""".encode(errors="replace")


def save_page(
    path: str | os.PathLike[str], view: str, title: str, saved: dict[str, Any], *, overwrite: bool
) -> None:
    """Write one HTML file that draws `view` from `saved`, with no kernel and no network.

    Raises:
        DataError: `path` exists but is not a page that hardattn saved, and `overwrite` is false.
    """
    path = Path(path).expanduser()
    if path.exists() and not overwrite:
        with path.open("rb") as file:
            if _GENERATOR.encode() not in file.read(200):
                raise DataError(
                    f"{path} exists and is not a saved hardattn page: "
                    "choose another name, or pass overwrite=True."
                )
    body = (
        f'<main class="ha-page"><p>This page needs JavaScript.</p>{saved_view(view, saved)}</main>'
    )
    write_atomically(path, offline_page(title, style_sheet(view), body + saved_script(view)))
