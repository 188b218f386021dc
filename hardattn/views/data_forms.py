"""What the forms for a user's own files share: a control for choosing one, and messages."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from html import escape
from pathlib import Path
from typing import Any, Literal

import anywidget
import ipywidgets as widgets
import traitlets

from hardattn.data.choices import FOLDER
from hardattn.data.table import check_bytes
from hardattn.data.versions import keep_upload
from hardattn.views.assets import own_style, widget_script
from hardattn.views.widgets import warnings_as_notes

# Jupyter's server drops the connection when a message from the browser is larger than 10 MiB.
_CHUNK_BYTES = 1_000_000
_SUFFIXES = (".xlsx", ".csv", ".tsv", ".txt", ".dict", ".conllu", ".jsonl", ".qlc", ".zip")


class Form(widgets.VBox):
    """A box of controls, with a place for `messages` and one for `results`."""

    def __init__(self, stands_for: str) -> None:
        super().__init__()
        self.stands_for, self.messages, self.results = stands_for, widgets.HTML(), widgets.Output()

    def __repr__(self) -> str:
        return f"In JupyterLab, this cell shows a form in which {self.stands_for}."

    def lay_out(self, *children: widgets.Widget) -> None:
        """Show these controls, and a notice in their place once the kernel has gone."""
        self.add_class("ha-needs-kernel")
        style = widgets.HTML(f"<style>{own_style('kernel')}</style>", layout={"display": "none"})
        self.children = [*children, style]

    def say(self, text: str, kind: str = "success") -> None:
        """Show one message in place of the earlier ones."""
        self.messages.value = note(text, kind)

    def show_results(self, *outputs: dict[str, str]) -> None:
        """Show these notebook outputs, each by MIME type, in place of the earlier ones."""
        # Inside `with self.results`, the browser would send everything back in one message.
        # Links that hold their files can make that too large for Jupyter's server.
        common = {"output_type": "display_data", "metadata": {}}
        self.results.outputs = tuple({"data": output, **common} for output in outputs)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Show the warnings of a block, and the error that ends it, which a widget would hide."""
        errors = ""
        with warnings_as_notes() as notes:
            try:
                yield
            except (OSError, ValueError) as error:
                errors = note(str(error), "error")
        self.messages.value = errors + "".join(note(text, "warn") for text in notes)


def labelled_menu(label: str, on_choice: Callable[[Any], None], **state: Any) -> widgets.Dropdown:
    """Return a menu that calls `on_choice` with each new value."""
    style, layout = {"description_width": "9em"}, {"width": "27em", "max_width": "98%"}
    menu = widgets.Dropdown(description=label, style=style, layout=layout, **state)
    menu.observe(lambda change: on_choice(change.new), "value")
    return menu


def note(text: str, kind: str) -> str:
    """Return a message as HTML. Its `kind` is "error", "warn" or "success"."""
    style = f"border-left: 4px solid var(--jp-{kind}-color1); padding: 2px 8px; margin: 4px 0"
    return as_html(f'<p role="status" style="{style}; line-height: 1.5">{escape(text)}</p>')


def as_html(markup: str) -> str:
    """Return markup in which a $ is not the start of a formula."""
    return f'<div class="mathjax_ignore tex2jax_ignore" style="overflow-x: auto">{markup}</div>'


class Upload(anywidget.AnyWidget):
    """A control that fetches a file or typed words from the browser, one chunk at a time.

    Args:
        form: The form that shows the progress and any error.
        receive: Called with the name and the bytes of each complete upload.
        words_hint: If this is given, the control is a text field that shows it while empty.
    """

    _esm = widget_script("upload")
    words_hint: Any = traitlets.Unicode().tag(sync=True)

    def __init__(
        self, form: Form, receive: Callable[[str, bytes], None], words_hint: str = ""
    ) -> None:
        super().__init__(words_hint=words_hint)
        self._form, self._receive = form, receive
        self._offer: dict[str, Any] = {}  # This holds the id, name and size of the latest upload.
        self._content = bytearray()
        self.on_msg(self._take)

    def _take(self, _: object, message: dict[str, Any], chunks: list[memoryview]) -> None:
        if is_new := "size" in message:
            self._offer, self._content = message, bytearray()
        elif message["id"] != self._offer["id"]:
            return
        name, size = self._offer["name"], self._offer["size"]
        try:
            check_bytes(name, size)
            if not (is_new or any(chunks)):
                raise ValueError(f"The browser could not read {name}. Upload it again.")
        except ValueError as error:
            self._form.say(str(error), "error")
            return
        self._content += b"".join(chunks)
        if (done := len(self._content)) < size:
            self._form.say(f"Uploading {name}: {done / size:.0%}")
            self.send({"id": message["id"], "start": done, "end": done + _CHUNK_BYTES})
        else:
            content, self._content = bytes(self._content), bytearray()
            self._receive(name, content)


class FileControl(widgets.HBox):
    """A list of the data files beside the notebook, and a button that uploads another."""

    def __init__(self, form: Form, on_choice: Callable[[Path], None]) -> None:
        self.files = labelled_menu("file", self._choose)
        super().__init__([self.files, Upload(form, self._keep)], layout={"flex_flow": "row wrap"})
        self._form, self._on_choice = form, on_choice
        self.show(None)

    def show(self, path: Path | None) -> None:
        """List the files again, and choose this one."""
        found = (file for folder in (FOLDER, Path()) for file in sorted(folder.glob("[!.~]*")))
        files = [file for file in found if file.suffix.lower() in _SUFFIXES or file == path]
        files += [path] if path and path not in files else []
        self.files.options = [("choose a file, or upload one", ""), *((str(f), f) for f in files)]
        self.files.value = ""
        self.files.value = path or ""

    def _choose(self, path: Path | Literal[""] | None) -> None:
        if path:
            self._form.say(f"Reading {path.name} …")
            self._on_choice(path)

    def _keep(self, name: str, content: bytes) -> None:
        saved = None
        with self._form.reporting():
            saved = keep_upload(name, content)
        if saved:
            self.show(saved.path)
            if saved.note:
                self._form.messages.value = note(saved.note, "success") + self._form.messages.value
