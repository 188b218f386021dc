"""What the forms for a user's own files are made of: a box with messages, menus and uploads."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import ipywidgets as widgets

from hardattn.data.table import check_bytes
from hardattn.views.assets import own_style
from hardattn.views.messages import collecting, note
from hardattn.views.widgets import ScriptWidget

# Jupyter's server drops the connection when a message from the browser is larger than 10 MiB.
_CHUNK_BYTES = 1_000_000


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
        """Show the warnings of a block, and the error that ends it."""
        with collecting(OSError, ValueError) as said:
            yield
        self.messages.value = said.html()


class Menu(widgets.Dropdown):
    """A labelled menu that calls `on_choice` with each value that the user chooses."""

    def __init__(self, label: str, on_choice: Callable[[Any], None]) -> None:
        style, layout = {"description_width": "9em"}, {"width": "27em", "max_width": "98%"}
        super().__init__(description=label, style=style, layout=layout)
        self._report = lambda change: on_choice(change.new)
        self.observe(self._report, "value")

    def offer(self, options: Iterable[Any], value: Any, *, is_shown: bool = True) -> None:
        """Replace the options, and select `value`. That does not count as the user's choice."""
        self.unobserve(self._report, "value")
        self.options, self.value = options, value
        self.observe(self._report, "value")
        self.layout.display = None if is_shown else "none"


class Upload(ScriptWidget):
    """A control that fetches a file or typed words from the browser, one chunk at a time.

    Args:
        form: The form that shows the progress and any error.
        receive: Called with the name and the bytes of each complete upload.
        hint: If this is given, the control is a text field that shows it while empty.
    """

    def __init__(self, form: Form, receive: Callable[[str, bytes], None], hint: str = "") -> None:
        super().__init__("upload", words_hint=hint)
        self.layout.width = "auto"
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


def row_of_controls(*controls: widgets.Widget) -> widgets.HBox:
    """Return a row of controls, which wraps in a narrow window."""
    return widgets.HBox(controls, layout={"flex_flow": "row wrap"})
