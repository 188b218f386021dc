"""The base classes of the widgets.

A `ScriptWidget` is one part, drawn by a script in web/. A `View` is a box of such parts, which a
notebook shows. A `ProjectView` also takes commands that change the user's project.
"""

import base64
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import anywidget
import ipywidgets as widgets
import pandas as pd
import traitlets
from IPython import get_ipython
from IPython.display import publish_display_data

from hardattn.analysis.live_project import LiveProject
from hardattn.training.progress import Progress, reporting_to
from hardattn.views.assets import FOR_REPORT, SAVED_VIEW, SavedView, bundle, render, style_sheet
from hardattn.views.messages import collecting

_WIDGET = "application/vnd.jupyter.widget-view+json"


class ScriptWidget(anywidget.AnyWidget):
    """A widget that one of the scripts in web/ draws.

    Args:
        script: The script's name, such as "editor".
        obey: Called with the items of each message that the script sends, as keywords.
        state: The values that Python shares with the script. Each becomes an attribute.
            web/types.js describes them.
    """

    # anywidget keeps one style sheet for each class, so this one must serve all of them.
    _css = style_sheet("explorer", "browser", "controls", "corrections", "check", "rules", "kernel")

    def __init__(self, script: str, obey: Callable[..., None] | None = None, **state: Any) -> None:
        self._esm = bundle(script)
        self.add_traits(**{name: traitlets.Any(state[name]).tag(sync=True) for name in state})
        super().__init__(layout={"width": "100%"})
        if obey:
            self.on_msg(lambda _, message, __: obey(**message))


class Still(NamedTuple):
    """The caption, picture and table that are shown where a view cannot run."""

    caption: str
    svg: str = '<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>'  # A blank picture.
    table: pd.DataFrame | None = None

    def html(self) -> str:
        """Return the caption, the table and the picture as HTML."""
        picture = base64.b64encode(self.svg.encode(errors="replace")).decode()
        return render("still", caption=self.caption, table=self.table, picture=picture)


class View(widgets.VBox):
    """A box of widgets, whose notebook output also holds what to show without a kernel."""

    def __init__(self, *parts: widgets.Widget) -> None:
        super().__init__(parts)
        self.add_class("ha-needs-kernel").add_class(f"ha-live-{self.model_id}")

    def _still(self) -> Still:
        """Return a picture of the view's present state."""
        raise NotImplementedError

    def _saved(self, *, live: bool = True) -> SavedView | None:
        """Return the view for a saved page, with the models if `live`, or None if it has none."""
        return None

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        data, still = super()._repr_mimebundle_(**kwargs), self._still()
        data["text/html"] = render("notebook_still", id=self.model_id, still=still.html())
        # The saved data holds the weights, which must not end up in a notebook that is passed on.
        if FOR_REPORT in getattr(get_ipython(), "config", ()) and (saved := self._saved()):
            data[SAVED_VIEW] = saved._asdict()
        return data | {"image/svg+xml": still.svg, "text/plain": still.caption}

    def _ipython_display_(self) -> None:
        # JupyterLab never falls back from a dead widget to another type in the same output, so
        # the still picture gets an output of its own.
        data = self._repr_mimebundle_()
        publish_display_data({_WIDGET: data.pop(_WIDGET), "text/plain": ""})
        publish_display_data(data)


class ProjectView(View):
    """A view of a project, with a panel whose script sends a command for each key or click.

    The method `_on_<command>` carries a command out, and may return a message for the user.
    """

    _project: LiveProject
    _panel: ScriptWidget

    def _follow_project(self) -> None:
        """Take up the project's current corrections and model, and draw the panel."""
        raise NotImplementedError

    def _draw(self) -> None:
        """Send the panel what it should show."""
        raise NotImplementedError

    def _obey(self, command: str, values: Sequence[Any] = ()) -> None:
        with collecting(Exception, KeyboardInterrupt) as said:
            said.notes.append(getattr(self, f"_on_{command}")(*values) or "")
        text = said.error or " ".join(said.notes).strip()
        self._panel.status = {"text": text, "isError": bool(said.error)}
        self._draw()

    def _on_refresh(self) -> str:
        self._project.refresh()
        return self._panel.status.get("text", "")

    def _relearn(self, during: str, after: str) -> None:
        """Teach the corrections to the model. A progress bar has these two texts."""

        def show(progress: Progress) -> None:
            # Only a changed status is sent, so rounding limits the number of messages.
            share = round(progress.step / progress.steps, 2)
            self._panel.status = {"text": after if progress.finished else during, "progress": share}

        self._panel.status = {"text": during, "progress": 0}
        with reporting_to(show):
            self._project.relearn()
