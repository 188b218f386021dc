"""Give widgets something to show without a kernel: a static picture, and data for the report."""

import base64
import io
import warnings
from typing import Any, NamedTuple

import matplotlib
import pandas as pd
from IPython.core.getipython import get_ipython
from IPython.display import publish_display_data
from matplotlib.figure import Figure

from hardattn.lattice.lattice import Lattice
from hardattn.views.assets import FOR_REPORT, SAVED_VIEW, SavedView, render
from hardattn.views.lattice_figure import draw_lattice, lattice_size

_WIDGET = "application/vnd.jupyter.widget-view+json"


class Still(NamedTuple):
    """The caption, picture and table that are shown where a view cannot run."""

    caption: str
    svg: str = '<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>'  # A blank picture.
    table: pd.DataFrame | None = None

    def html(self) -> str:
        """Return the caption, the table and the picture as HTML."""
        picture = base64.b64encode(self.svg.encode(errors="replace")).decode()
        return render("still", caption=self.caption, table=self.table, picture=picture)


class StaticFallback:
    """A mixin that adds a widget's still picture and saved data to its notebook output."""

    def _still(self) -> Still:
        """Return a picture of the view's present state."""
        raise NotImplementedError

    def _saved(self, *, live: bool = True) -> SavedView | None:
        """Return the view for a saved page, with the models if `live`, or None if it has none."""
        return None

    def _repr_mimebundle_(self: Any, **kwargs: Any) -> Any:
        bundle = super()._repr_mimebundle_(**kwargs)  # type: ignore[misc]
        # anywidget returns the data and the metadata, while ipywidgets returns only the data.
        data, still = bundle[0] if isinstance(bundle, tuple) else bundle, self._still()
        self.add_class(f"ha-live-{self.model_id}")
        data |= {
            "text/html": render("notebook_still", id=self.model_id, still=still.html()),
            "image/svg+xml": still.svg,
            "text/plain": still.caption,
        }
        # The saved data holds the weights, which must not end up in a notebook that is passed on.
        if FOR_REPORT in getattr(get_ipython(), "config", ()) and (saved := self._saved()):
            data[SAVED_VIEW] = saved._asdict()
        return data

    def _ipython_display_(self, **kwargs: Any) -> None:
        # JupyterLab never falls back from a dead widget to another type in the same output, so
        # the still picture gets an output of its own.
        data = self._repr_mimebundle_(**kwargs)
        publish_display_data({_WIDGET: data.pop(_WIDGET), "text/plain": ""})
        publish_display_data(data)


def lattices_svg(lattices: dict[str, Lattice]) -> str:
    """Draw lattices side by side, each under its name and its probability."""
    width, height = map(max, zip(*map(lattice_size, lattices.values()), strict=True))
    # Place the axes by hand, because a layout engine would draw everything two more times.
    figure, share = Figure(figsize=(width * len(lattices), height)), 1 / len(lattices)
    left, bottom = 0.8 / width, 0.6 / height
    for index, (name, lattice) in enumerate(lattices.items()):
        box = (index + left) * share, bottom, (1 - left) * share, 1 - 2 * bottom
        draw_lattice(figure.add_axes(box), lattice, name)
    picture, no_metadata = io.StringIO(), dict.fromkeys(["Creator", "Date", "Format", "Type"])
    # Text is saved as text and drawn in the browser's fonts, so a missing glyph does no harm here.
    style = matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "hardattn"})
    with style, warnings.catch_warnings(action="ignore", category=UserWarning):
        figure.savefig(
            picture, format="svg", facecolor="white", bbox_inches="tight", metadata=no_metadata
        )
    text = picture.getvalue()
    return text[text.index("<svg") :]
