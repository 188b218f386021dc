"""The files in web/ as one script and one style sheet, for a widget or for a saved page."""

import json
import os
import re
from html import escape
from pathlib import Path
from typing import Any

from hardattn._files import write_atomically
from hardattn.errors import DataError
from hardattn.views.labels import COLOURS

_WEB = Path(__file__).with_name("web")
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./(\w+)\.js";\n', re.MULTILINE)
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


def style_sheet(view: str) -> str:
    colours = "".join(f"--ha-action-{action.value}:{colour};" for action, colour in COLOURS.items())
    return f".ha{{{colours}}}\n" + "".join(
        _read(f"{part}.css") for part in ("base", "lattice", view)
    )


def save_page(
    path: str | os.PathLike[str], view: str, title: str, saved: dict[str, Any], *, overwrite: bool
) -> None:
    """One file that draws `view` from `saved`. Its policy forbids every request."""
    path = Path(path).expanduser()
    if path.exists() and not overwrite:
        with path.open("rb") as file:
            if _GENERATOR.encode() not in file.read(200):
                raise DataError(
                    f"{path} exists and is not a saved hardattn page: "
                    "choose another name, or pass overwrite=True."
                )
    # With no "<" left, no symbol can end the script element.
    data = json.dumps(saved, allow_nan=False).replace("<", "\\u003c")
    policy = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'"
    page = f"""<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">{_GENERATOR}
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}</title>
<style>{style_sheet(view)}</style></head>
<body class="ha-page"><noscript>This page needs JavaScript.</noscript><main></main>
<script type="application/json" id="saved">{data}</script>
<script type="module">{_joined(view, "saved_page")}
const page = document.querySelector("main");
const saved = JSON.parse(document.getElementById("saved").textContent);
render({{ model: saved{view.title()}(saved, page), el: page }});
page.lastChild.focus({{ preventScroll: true }});
</script></body></html>
"""
    write_atomically(path, page.encode())
