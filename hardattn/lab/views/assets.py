"""The files in web/ as one script and one style sheet, for a widget or for a saved page."""

import json
import os
import re
from html import escape
from pathlib import Path
from typing import Any

from hardattn.errors import DataError
from hardattn.files import write_atomically
from hardattn.lab.views.labels import COLOURS

_WEB = Path(__file__).with_name("web")
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./(\w+)\.js";\n', re.MULTILINE)
# Under this type, a widget's output holds the name of its view and what `saved_view` gives.
SAVED_VIEW = "application/vnd.hardattn.view+json"
_GENERATOR = '<meta name="generator" content="hardattn">'


def _read(name: str) -> str:
    return (_WEB / name).read_text(encoding="utf-8")


def _joined(*modules: str) -> str:
    """The modules, each after those that it imports.

    Neither a widget nor a single file can fetch a neighbour, so they come to share one scope:
    top-level names must differ from module to module.
    """
    sources: dict[str, str] = {}

    def add(module: str) -> None:
        if module not in sources:
            source = _read(f"{module}.js")
            for imported in _IMPORT.findall(source):
                add(imported)
            sources[module] = re.sub(r"^export ", "", _IMPORT.sub("", source), flags=re.MULTILINE)

    for module in modules:
        add(module)
    return "\n".join(sources.values())


def widget_script(view: str) -> str:
    return _joined(view) + "\nexport default { render };\n"


def style_sheet(*views: str) -> str:
    colours = "".join(f"--ha-action-{action.value}:{colour};" for action, colour in COLOURS.items())
    parts = "base", "lattice", *views
    return f".ha{{{colours}}}\n" + "".join(_read(f"{part}.css") for part in parts)


def saved_view(view: str, saved: dict[str, Any]) -> str:
    """The HTML that holds `saved`. `saved_script(view)` draws it in place of its siblings."""
    # With no "<" left, no symbol can end the script element.
    data = json.dumps(saved, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c")
    return f'<script type="application/json" data-view="{view}">{data}</script>'


def saved_script(view: str) -> str:
    start = f'drawSaved("{view}", saved{view.title()}, render);'
    return f'<script type="module">{_joined(view, "saved_page")}\n{start}</script>'


def offline_page(title: str, style: str, body: str) -> bytes:
    """A whole page, whose policy forbids every request."""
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
    """One file that draws `view` from `saved`."""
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
