"""Build widgets and offline pages from the scripts in web/ and the HTML in templates/.

A *view* is "explorer" or "browser". Neither a widget nor a saved file can import a neighbouring
module, so `make bundle` builds self-contained scripts for the views and their parts in bundles/.
"""

import os
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from hardattn.data.outputs import Output
from hardattn.errors import DataError
from hardattn.views.labels import COLOURS
from hardattn.views.private_paths import without_paths

_FOLDER = Path(__file__).parent
# The MIME type under which a widget's output holds what the report needs to draw it.
SAVED_VIEW = "application/vnd.hardattn.view+json"
# Widgets add that to their output only if the kernel's configuration has this section.
FOR_REPORT = "HardattnReport"
_TEMPLATES = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined
)
_TEMPLATES.policies["json.dumps_kwargs"] = {"allow_nan": False, "separators": (",", ":")}


class SavedView(NamedTuple):
    """Everything with which a view works without a kernel."""

    view: str  # "explorer" or "browser"
    saved: dict[str, Any]  # web/types.js describes this for each view.
    models: dict[str, str]  # The scripts of the models that `saved` refers to, by their keys.
    still: str  # The HTML that stands in the view's place while scripts are off.


def render(template: str, **values: object) -> str:
    """Fill in one of the templates. Every value is escaped unless the template marks it as safe."""
    return _TEMPLATES.get_template(f"{template}.html").render(values)


def bundle(name: str) -> str:
    """Return one of the JavaScript modules that `make bundle` builds."""
    return (_FOLDER / f"bundles/{name}.js").read_text(encoding="utf-8")


def own_style(part: str) -> str:
    """Return one file of CSS."""
    return (_FOLDER / f"styles/{part}.css").read_text(encoding="utf-8")


def style_sheet(*views: str) -> str:
    """Return the CSS that all views share, followed by the CSS of each of `views`."""
    colours = "".join(f"--ha-action-{action.value}:{colour};" for action, colour in COLOURS.items())
    return f".ha{{{colours}}}\n" + "".join(map(own_style, ["base", "lattice", *views]))


def saved_style_sheet(*views: str) -> str:
    """Return the CSS for a saved page with these views."""
    return style_sheet(*views, "controls", "saved")


def saved_script(view: str) -> str:
    """Return a script element that draws each saved view of this kind on its page.

    Each drawing replaces the whole content of the element that contains the view's saved data.
    """
    return render("saved_script", script=bundle(f"saved_{view}"))


def offline_page(title: str, style: str, body: str, *, models_folder: str = "") -> bytes:
    """Return a complete HTML page whose security policy forbids all requests to other sites.

    `title` is text and is escaped. `style` is CSS and `body` is HTML, so they are not.
    `models_folder` is the relative address from which the page may load the scripts of models.
    """
    page = render("page", title=title, style=style, body=body, models_folder=models_folder)
    return page.encode(errors="replace")


def save_page(
    path: str | os.PathLike[str], title: str, saved: SavedView, *, overwrite: bool
) -> Path:
    """Write a view as one HTML file that needs no kernel and no network, and return the file.

    If the file holds a model, a printed line says so.

    Raises:
        DataError: `path` holds anything but an unedited saved page, and `overwrite` is false.
    """
    title, saved = without_paths(title), SavedView(*without_paths(saved))
    body = render("saved_body", **saved._asdict(), script=bundle(f"saved_{saved.view}"))
    page = offline_page(title, saved_style_sheet(saved.view), body)
    try:
        written = Output(Path(path).expanduser(), "page", overwrite).write(page)
    except FileExistsError as error:
        raise DataError(str(error)) from None
    if saved.models:
        print(
            f"{written.name} ({len(page) / 1e6:.1f} MB) holds the model's weights, so whoever "
            "has the file has the model. To leave them out, pass live=False."
        )
    return written
