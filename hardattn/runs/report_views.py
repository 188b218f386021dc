"""The report's working views, and the folder of models that its pages share."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

from nbformat import NotebookNode

from hardattn.storage.files import write_atomically
from hardattn.views.assets import FOR_REPORT, SAVED_VIEW, SavedView, render
from hardattn.views.page_model import key_of

MODELS = "models"
KERNEL_FLAG = f"--{FOR_REPORT}.saves_views=True"
_MODEL_KEY = re.compile(r'"model":"([0-9a-f]+)"')


def saved_views(notebook: NotebookNode) -> list[SavedView]:
    """Return the views that a notebook's outputs hold."""
    bundles = (each.get("data", {}) for cell in notebook.cells for each in cell.get("outputs", []))
    return [SavedView(**data[SAVED_VIEW]) for data in bundles if SAVED_VIEW in data]


def without_views(executed: Path) -> bytes:
    """Return a notebook's content without its views, and so without the weights of any model."""

    def cleaned(node: dict[str, object]) -> dict[str, object]:
        return {key: value for key, value in node.items() if key != SAVED_VIEW}

    # Views are not only in cells: an Output widget keeps its own in the notebook's metadata.
    notebook = json.loads(executed.read_bytes(), object_hook=cleaned)
    return f"{json.dumps(notebook, indent=1, ensure_ascii=False)}\n".encode()


def view_html(view: SavedView) -> str:
    """Return a view's still picture and its data, which the page's script turns into the view."""
    return render("saved_view", **view._asdict())


def write_models(views: Iterable[SavedView], folder: Path) -> None:
    """Write each model that the views use. A file's name is a checksum of its content."""
    for key, script in {key: s for view in views for key, s in view.models.items()}.items():
        write_atomically(folder / MODELS / f"{key}.js", script.encode())


def remove_unused_models(folder: Path, index: Path) -> None:
    """Delete the models of earlier runs that no page refers to any more, but no other file."""
    pages = (page.read_text("utf-8", errors="replace") for page in (index, *folder.glob("*.html")))
    used = {key for page in pages for key in _MODEL_KEY.findall(page)}
    for file in (folder / MODELS).glob("*.js"):
        if file.stem not in used and file.stem == key_of(file.read_text("utf-8", errors="replace")):
            file.unlink()
