"""Give widgets something to show without a kernel: a static picture, and data for the report."""

import io
import textwrap
import warnings
from typing import Any

import matplotlib
from IPython.core.getipython import get_ipython
from matplotlib.figure import Figure

from hardattn.lab.views.assets import SAVED_VIEW, render
from hardattn.lab.views.lattice_figure import draw_lattice, lattice_size
from hardattn.lattice.lattice import Lattice


class StaticFallback:
    """A mixin that adds a widget's static picture and saved data to its notebook output."""

    _view_kind: str  # The script in web/ that draws the widget: "explorer" or "browser".

    def _static_output(self) -> dict[str, str]:
        """Return what a notebook shows in place of the widget, by MIME type."""
        raise NotImplementedError

    def _saved(self) -> dict[str, Any]:
        """Return the data with which the view works without a kernel."""
        raise NotImplementedError

    def _repr_mimebundle_(self, **kwargs: Any) -> Any:
        bundle = super()._repr_mimebundle_(**kwargs)  # type: ignore[misc]
        # anywidget returns the data and the metadata, while ipywidgets returns only the data.
        data, metadata = bundle if isinstance(bundle, tuple) else (bundle, None)
        data |= self._static_output()
        # Only the report needs the saved data. It is slow to compute, so skip it in live sessions.
        if _is_unattended():
            html = render("saved_view", view=self._view_kind, saved=self._saved())
            data[SAVED_VIEW] = {"view": self._view_kind, "html": html}
        return (data, metadata) if metadata else data


def lattices_svg(lattices: dict[str, Lattice]) -> str:
    """Draw lattices side by side, each under its name and its probability."""
    width, height = map(max, zip(*map(lattice_size, lattices.values()), strict=True))
    # Place the axes by hand, because a layout engine would draw everything two more times.
    figure, share = Figure(figsize=(width * len(lattices), height)), 1 / len(lattices)
    left, bottom = 0.8 / width, 0.6 / height
    for index, (name, lattice) in enumerate(lattices.items()):
        box = (index + left) * share, bottom, (1 - left) * share, 1 - 2 * bottom
        draw_lattice(figure.add_axes(box), lattice, name)
    return _svg(figure)


def message_svg(message: str) -> str:
    """Draw an error message, to stand in the place of a lattice."""
    lines = textwrap.wrap(message, 80)
    figure = Figure(figsize=(7, 0.3 + 0.2 * len(lines)))
    figure.text(0.02, 0.5, "\n".join(lines), va="center", parse_math=False)
    return _svg(figure)


def _svg(figure: Figure) -> str:
    picture, no_metadata = io.StringIO(), dict.fromkeys(["Creator", "Date", "Format", "Type"])
    # Text is saved as text and drawn in the browser's fonts, so a missing glyph does no harm here.
    style = matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "hardattn"})
    with style, warnings.catch_warnings(action="ignore", category=UserWarning):
        figure.savefig(
            picture, format="svg", facecolor="white", bbox_inches="tight", metadata=no_metadata
        )
    text = picture.getvalue()
    return text[text.index("<svg") :]


def _is_unattended() -> bool:
    """Return whether a program such as papermill runs the cell. Such programs forbid `input()`."""
    kernel: Any = getattr(get_ipython(), "kernel", None)
    request = kernel.get_parent() if hasattr(kernel, "get_parent") else {}
    return request.get("content", {}).get("allow_stdin") is False
