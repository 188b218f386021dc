"""Build widgets and offline pages from the scripts in web/ and the HTML in templates/.

A *view* is "explorer" or "browser", or the explorer's parts "editor" and "corrections". Neither a
widget nor a saved file can import a neighbouring module, so `make bundle` builds self-contained
scripts for each view in web/dist.
"""

import os
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from hardattn.data.outputs import Output, Owner
from hardattn.errors import DataError
from hardattn.lab.views.labels import COLOURS

_WEB = Path(__file__).with_name("web")
# The MIME type under which a widget's output holds its view's name and the HTML of its saved data.
SAVED_VIEW = "application/vnd.hardattn.view+json"
_GENERATOR = '<meta name="generator" content="hardattn">'
_TEMPLATES = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined
)
_TEMPLATES.policies["json.dumps_kwargs"] = {"allow_nan": False, "separators": (",", ":")}


def render(template: str, **values: object) -> str:
    """Fill in one of the templates. Every value is escaped unless the template marks it as safe."""
    return _TEMPLATES.get_template(f"{template}.html").render(values)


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


def saved_script(view: str) -> str:
    """Return a script element that draws each saved view of this kind on its page.

    Each drawing replaces the whole content of the element that contains the view's saved data.
    """
    return render("saved_script", script=_read(f"dist/saved_{view}.js"))


def offline_page(title: str, style: str, body: str) -> bytes:
    """Return a complete HTML page whose security policy forbids all network requests.

    `title` is text and is escaped. `style` is CSS and `body` is HTML, so they are not.
    """
    page = render("page", generator=_GENERATOR, title=title, style=style, body=body)
    return page.encode(errors="replace")


def save_page(
    path: str | os.PathLike[str], view: str, title: str, saved: dict[str, Any], *, overwrite: bool
) -> None:
    """Write one HTML file that draws `view` from `saved`, with no kernel and no network.

    Raises:
        DataError: `path` holds anything but an unedited saved page, and `overwrite` is false.
    """

    def recognise(old: bytes) -> Owner:
        return "ours" if _GENERATOR.encode() in old[:200] else "theirs"

    body = render("saved_body", view=view, saved=saved, script=_read(f"dist/saved_{view}.js"))
    output = Output(Path(path).expanduser(), "page", recognise, overwrite)
    try:
        output.write(offline_page(title, style_sheet(view), body))
    except FileExistsError as error:
        raise DataError(str(error)) from None  # Released programs catch a ValueError here.
