"""What widgets carry for wherever there is no kernel: a still picture, and saved answers."""

import io
import textwrap
from typing import Any

import matplotlib
from IPython.core.getipython import get_ipython
from matplotlib.figure import Figure

from hardattn.lab.views.assets import SAVED_VIEW, saved_view
from hardattn.lab.views.fonts import use_fallback_fonts
from hardattn.lab.views.lattice_figure import draw_lattice, lattice_size
from hardattn.lattice.lattice import Lattice


class WithStill:
    """For a widget: adds `_still()` to its output, and `_saved()` when nobody is watching."""

    _view_kind: str  # the script in web/ that draws it

    def _still(self) -> dict[str, str]:
        raise NotImplementedError

    def _saved(self) -> dict[str, Any]:
        """The answers that the view needs in order to work without a kernel."""
        raise NotImplementedError

    def _repr_mimebundle_(self, **kwargs: Any) -> Any:
        bundle = super()._repr_mimebundle_(**kwargs)  # type: ignore[misc]
        # anywidget answers with a pair, and ipywidgets with the data alone.
        data, metadata = bundle if isinstance(bundle, tuple) else (bundle, None)
        data |= self._still()
        # For the report. It takes a while, which someone with a live kernel should not wait for.
        if _is_unattended():
            kind = self._view_kind
            data[SAVED_VIEW] = {"view": kind, "html": saved_view(kind, self._saved())}
        return (data, metadata) if metadata else data


def _is_unattended() -> bool:
    """Whether a program such as papermill runs the cell: those cannot answer `input()`."""
    kernel: Any = getattr(get_ipython(), "kernel", None)
    request = kernel.get_parent() if hasattr(kernel, "get_parent") else {}
    return request.get("content", {}).get("allow_stdin") is False


def _svg(figure: Figure) -> str:
    # Text stays text, so the browser finds the fonts and none is missing here.
    use_fallback_fonts(figure, warn=False)
    picture = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "hardattn"}):
        unsigned = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(
            picture, format="svg", facecolor="white", bbox_inches="tight", metadata=unsigned
        )
    text = picture.getvalue()
    return text[text.index("<svg") :]


def lattice_still(lattice: Lattice) -> str:
    return lattices_still({"P(target | source)": lattice})


def lattices_still(lattices: dict[str, Lattice]) -> str:
    """Side by side, each under its name and its probability."""
    width, height = map(max, zip(*map(lattice_size, lattices.values()), strict=True))
    # Placed by hand, with room for the labels: a layout engine would draw everything twice more.
    figure, share = Figure(figsize=(width * len(lattices), height)), 1 / len(lattices)
    left, bottom = 0.8 / width, 0.6 / height
    for index, (name, lattice) in enumerate(lattices.items()):
        box = (index + left) * share, bottom, (1 - left) * share, 1 - 2 * bottom
        draw_lattice(figure.add_axes(box), lattice, name)
    return _svg(figure)


def message_still(message: str) -> str:
    lines = textwrap.wrap(message, 80)
    figure = Figure(figsize=(7, 0.3 + 0.2 * len(lines)))
    figure.text(0.02, 0.5, "\n".join(lines), va="center", parse_math=False)
    return _svg(figure)
