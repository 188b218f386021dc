"""What the forms for a user's own files share: a control for choosing one, and messages."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from html import escape
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from hardattn.data.choices import FOLDER, keep_upload

_SUFFIXES = (".xlsx", ".csv", ".tsv", ".txt", ".dict", ".conllu", ".jsonl")
LABELLED = {"style": {"description_width": "8em"}, "layout": {"width": "27em", "max_width": "98%"}}


class Form(widgets.VBox):
    """A box of controls, with a place for warnings and errors."""

    def __init__(self, stands_for: str) -> None:
        super().__init__()
        self.stands_for, self.messages = stands_for, widgets.HTML()

    def __repr__(self) -> str:
        return f"In JupyterLab, this cell shows a form in which {self.stands_for}."

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Show the warnings of a block, and the error that ends it, which a widget would hide."""
        notes = []
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            try:
                yield
            except (OSError, ValueError) as error:
                notes.append(note(str(error), "error"))
        said = dict.fromkeys(str(w.message) for w in caught if w.category is UserWarning)
        self.messages.value = "".join([*notes, *(note(text, "warn") for text in said)])


def note(text: str, kind: str) -> str:
    """Return a message as HTML. Its `kind` is "error", "warn" or "success"."""
    style = f"border-left: 4px solid var(--jp-{kind}-color1); padding: 2px 8px; margin: 4px 0"
    return as_html(f'<p role="status" style="{style}; line-height: 1.5">{escape(text)}</p>')


def as_html(markup: str) -> str:
    """Return markup in which a $ is not the start of a formula."""
    return f'<div class="mathjax_ignore tex2jax_ignore" style="overflow-x: auto">{markup}</div>'


class FileControl(widgets.HBox):
    """A list of the data files beside the notebook, and a button that uploads another."""

    def __init__(self, form: Form, on_choice: Callable[[Path], None]) -> None:
        self.files = widgets.Dropdown(description="file", **LABELLED)
        self.upload = widgets.FileUpload(description="Upload")
        super().__init__([self.files, self.upload], layout={"flex_flow": "row wrap"})
        self._form = form
        self.show(None)
        self.files.observe(lambda change: on_choice(change.new) if change.new else None, "value")
        self.upload.observe(self._keep, "value")

    def show(self, path: Path | None) -> None:
        """List the files again, and choose this one."""
        found = (file for folder in (FOLDER, Path()) for file in sorted(folder.glob("[!.~]*")))
        files = [file for file in found if file.suffix.lower() in _SUFFIXES or file == path]
        files += [path] if path and path not in files else []
        self.files.options = [("choose a file, or upload one", ""), *((str(f), f) for f in files)]
        self.files.value = ""
        self.files.value = path or ""

    def _keep(self, change: Any) -> None:
        for file in change.new:
            path = None
            with self._form.reporting():
                path = keep_upload(file.name, file.content.tobytes())
            self.upload.value = ()
            if path:
                self.show(path)
