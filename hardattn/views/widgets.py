"""What the widgets share: a base class, and ways to show warnings, errors and progress."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import anywidget
import traitlets

from hardattn.training.progress import Progress, reporting_to
from hardattn.views.assets import style_sheet, widget_script


class ScriptWidget(anywidget.AnyWidget):
    """A widget that one of the scripts in web/ draws.

    Args:
        script: The script's name, such as "editor".
        obey: Called with the items of each message that the script sends, as keywords.
        state: The values that Python shares with the script. Each becomes an attribute.
            web/types.js describes them.
    """

    # anywidget keeps one style sheet for each class, so this one must serve all of them.
    _css = style_sheet("explorer", "controls", "corrections", "check", "rules", "kernel")

    def __init__(self, script: str, obey: Callable[..., None] | None = None, **state: Any) -> None:
        self._esm = widget_script(script)
        self.add_traits(**{name: traitlets.Any(state[name]).tag(sync=True) for name in state})
        super().__init__(layout={"width": "100%"})
        if obey:
            self.on_msg(lambda _, message, __: obey(**message))


@contextmanager
def warnings_as_notes() -> Iterator[list[str]]:
    """Yield a list that holds the block's warnings once the block has ended.

    A warning in a widget's callback would otherwise go to a log that nobody reads.
    """
    notes: list[str] = []
    with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
        yield notes
    notes += dict.fromkeys(str(each.message) for each in caught if each.category is UserWarning)


@contextmanager
def reporting_status(panel: ScriptWidget) -> Iterator[list[str]]:
    """Show the block's notes and warnings, or the error that ends it, as the panel's `status`."""
    try:
        with warnings_as_notes() as notes:
            yield notes
        panel.status = {"text": " ".join(notes).strip()}
    # Catch everything, or ipywidgets would hide the error.
    except (Exception, KeyboardInterrupt) as error:
        panel.status = {"text": str(error) or "Interrupted.", "isError": True}


def showing_progress(panel: ScriptWidget, during: str, after: str) -> AbstractContextManager[None]:
    """Show the progress of any training in the block as the panel's `status`."""

    def show(progress: Progress) -> None:
        # Only a changed status is sent, so rounding limits the number of messages.
        share = round(progress.step / progress.steps, 2)
        panel.status = {"text": after if progress.finished else during, "progress": share}

    panel.status = {"text": during, "progress": 0}
    return reporting_to(show)
