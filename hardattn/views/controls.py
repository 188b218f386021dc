"""The explorer's text fields, model menu and sliders."""

from collections.abc import Callable
from typing import Any

import anywidget
import traitlets

from hardattn.views.assets import style_sheet, widget_script
from hardattn.views.trace import Trace


class Controls(anywidget.AnyWidget):
    """The part of the explorer that web/controls.js draws. web/types.js describes its state.

    Only the script writes `request`, and only Python writes `answer`. A late answer therefore
    cannot undo what the user has typed or dragged since, and the script can tell that it waits.

    Args:
        form: Which controls there are.
        obey: Called with the values of all controls whenever the user changes one.
    """

    _esm = widget_script("controls")
    _css = style_sheet("controls")
    form: Any = traitlets.Dict().tag(sync=True)
    request: Any = traitlets.Dict(default_value=None, allow_none=True).tag(sync=True)
    answer: Any = traitlets.Dict().tag(sync=True)

    def __init__(self, form: Trace, obey: Callable[[Trace], None]) -> None:
        super().__init__(form=form, layout={"width": "100%"})
        self.observe(lambda change: obey(change.new["values"]), "request")

    def show(self, values: Trace) -> None:
        """Answer the latest request with the values that the explorer now shows."""
        self.answer = {"values": values, "serial": self.request["serial"] if self.request else 0}
