"""The lattice explorer: ipywidgets controls around the view that web/explorer.js draws."""

import math
import os
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, NamedTuple

import anywidget
import ipywidgets as widgets
import traitlets
from pydantic import Field

from hardattn import inner
from hardattn.dataset import Links
from hardattn.errors import DataError
from hardattn.lab.views.alignment_editor import (
    AlignmentEditor,
    best_links,
    links_by_edit_distance,
    pins_for,
    toggled,
    trace_alignment,
)
from hardattn.lab.views.assets import save_page, style_sheet, widget_script
from hardattn.lab.views.labels import COLOURS
from hardattn.lab.views.static import StaticFallback, lattices_svg, message_svg
from hardattn.lab.views.trace import Trace
from hardattn.lab.views.tracers import (
    LatticeTracer,
    ModelTracer,
    PairInput,
    PolicyTracer,
    TracedPair,
    Tracer,
)
from hardattn.lattice.actions import Action, checked_action
from hardattn.lattice.lattice import Lattice, refuse_missing_cell
from hardattn.validation import Count, checked

_STAGES = "Paths", "Forward", "Backward", "Posterior", "Decode", "Learn"
# If a lattice has more arcs than this, its n-best list is saved without snapshots.
_MAX_ARCS_WITH_SNAPSHOTS = 10_000
_FULL_LABEL = {"description_width": "initial"}
_SelectionArgument = Annotated[
    Sequence[Any], Field(min_length=2, max_length=4, description="(i, j) or (i, j, q, action)")
]


class Selection(NamedTuple):
    """The cell, slot or arc that is selected in the explorer."""

    i: int
    j: int
    q: int | None = None  # This is None unless a slot is selected.
    action: Action | None = None  # This is None unless an arc is selected.


class _View(anywidget.AnyWidget):
    """The part of the explorer that web/explorer.js draws."""

    _esm = widget_script("explorer")
    _css = style_sheet("explorer")
    trace: Any = traitlets.Dict().tag(sync=True)
    stage = traitlets.Unicode("Posterior").tag(sync=True)
    selection: Any = traitlets.Dict(default_value=None, allow_none=True).tag(sync=True)
    constraints: Any = traitlets.List().tag(sync=True)


class Explorer(StaticFallback, widgets.VBox):
    """The widget that `explore` returns. Its attributes can be read, set and observed.

    Attributes:
        stage: "Paths", "Forward", "Backward", "Posterior", "Decode" or "Learn".
        selection: None, or (i, j, q, action), of which q and action may be None. Setting it to
            a cell that the lattice lacks raises `DataError`.
    """

    _view_kind = "explorer"
    selection = traitlets.Any(None)
    stage = traitlets.Enum(_STAGES, "Posterior")

    def __init__(self, tracers: dict[str, Tracer], given: PairInput) -> None:
        self._tracers, self._input = tracers, given
        self._model = widgets.Dropdown(
            options=list(tracers), description="Model", style=_FULL_LABEL
        )
        # A bad argument raises here. Only text that is typed later gets a message in the widget.
        self._pair: TracedPair | None = self._tracer.trace(given, with_snapshots=False)
        self._view = _View(trace=self._pair.trace, layout={"width": "100%"})
        self._fields = {name: self._field(name) for name in PairInput._fields}
        self._ignores_changes = False
        # These are set only while the user's links are ones that no pins can stand for.
        self._unreachable_links: Links | None = None
        self._editor = AlignmentEditor(layout={"width": "100%"})
        super().__init__(self._parts())

        self._model.observe(lambda _: self._refresh(), "value")
        self._view.on_msg(lambda _, message, __: self._choose(message["choose"]))
        self._view.observe(self._read_selection, "selection")
        traitlets.link((self, "stage"), (self._view, "stage"))
        self._view.observe(lambda _: self._follow_pins(), "constraints")
        self._editor.on_msg(lambda _, message, __: self._edit(message.get("toggle")))
        self._show_links()

    @property
    def lattice(self) -> Lattice | None:
        """The current pair's lattice with its pins and bans, or None while the input is invalid."""
        if self._pair is None:
            return None
        lattice = self._pair.lattice
        for arc in self._view.constraints:
            constrain = lattice.pin if arc["kind"] == "pin" else lattice.ban
            lattice = constrain(arc["i"], arc["j"], arc["action"])
        return lattice

    @property
    def links(self) -> Links | None:
        """The links that the two rows of symbols show, or None while the input is invalid."""
        if (lattice := self.lattice) is None:
            return None
        if self._unreachable_links is not None:
            return self._unreachable_links
        links = best_links(self._with_prior(lattice))
        return links_by_edit_distance(lattice.source, lattice.target) if links is None else links

    def save_html(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write the explorer as one page that needs neither a kernel nor a network.

        The page holds the current pair, and every model's n-best list for its source.

        Args:
            path: The file to write.
            overwrite: Whether to replace a file that is not a page saved by hardattn.

        Raises:
            DataError: The current input is invalid, or `path` holds another file and `overwrite`
                is False.
        """
        trace = self._view.trace
        if self._pair is None:
            raise DataError(f"There is nothing to save. {trace['error']}")
        title = f"{trace['source']} → {trace['target']}"
        save_page(path, self._view_kind, title, self._saved(), overwrite=overwrite)

    def _saved(self) -> dict[str, Any]:
        tracer = self._tracer
        policy = None
        if isinstance(tracer, PolicyTracer) and self._pair:
            policy = tracer.trace_sliders(self._pair.lattice)
        return {
            "state": self._view.get_state(["stage", "selection", "constraints"]),
            "traces": [[name, self._traces(each)] for name, each in self._tracers.items()],
            "shown": self._model.index,
            "policy": policy,
        }

    def _traces(self, tracer: Tracer) -> list[Trace | None]:
        """Return the pair's trace and then each hypothesis's, or None where that is the same."""
        pair, trace = _try_trace(tracer, self._input, with_snapshots=True)
        if pair is None:
            return [trace]
        is_small = pair.lattice.policy.size <= _MAX_ARCS_WITH_SNAPSHOTS
        traces: list[Trace | None] = [trace]
        for target, listed in zip(pair.hypotheses, trace["nbest"], strict=True):
            given = self._input._replace(target=target)
            other = None if listed["isShown"] else _try_trace(tracer, given, is_small)[1]
            traces.append(other and other | {"isSaved": True})
        return traces

    def _static_output(self) -> dict[str, str]:
        lattice, error = self.lattice, self._view.trace.get("error")
        picture = lattices_svg({"P(target | source)": lattice}) if lattice else message_svg(error)
        return {"image/svg+xml": picture, "text/plain": "<lattice explorer>"}

    @property
    def _tracer(self) -> Tracer:
        return self._tracers[self._model.value]

    def _parts(self) -> list[Any]:
        editors = [self._editor] if isinstance(self._tracer, ModelTracer) else []
        return [*self._controls(), *editors, self._view]

    def _controls(self) -> list[widgets.Box]:
        tracer = self._tracer
        if isinstance(tracer, LatticeTracer):
            return []
        row = [self._fields["source"], self._fields["target"]]
        if any(each.takes_tags for each in self._tracers.values()):
            row.append(self._fields["tags"])
        if len(self._tracers) > 1:
            row.append(self._model)
        for control in row:
            control.layout = {"flex": "1 1 170px", "width": "auto", "margin": "2px 12px 6px 0"}
        rows = [row, self._sliders(tracer)] if isinstance(tracer, PolicyTracer) else [row]
        return [widgets.Box(each, layout={"flex_flow": "row wrap"}) for each in rows]

    def _text(self, name: str) -> str:
        """Return the current source, target or tags as the text for their field."""
        index = PairInput._fields.index(name)
        value, separator = self._input[index], (*self._tracer.separators, ";")[index]
        return value if isinstance(value, str) else separator.join(value or [])

    def _field(self, name: str) -> widgets.Text:
        predicts = name == "target" and not isinstance(self._tracer, PolicyTracer)
        field = widgets.Text(self._text(name), description=name.title(), style=_FULL_LABEL)
        field.placeholder = "the model’s prediction" if predicts else ""

        def typed(change: Any) -> None:
            if not self._ignores_changes:
                self._type(name, change.new)

        field.observe(typed, "value")
        return field

    def _type(self, name: str, text: str) -> None:
        self._input = self._input._replace(**{name: text})
        self._refresh()

    def _sliders(self, tracer: PolicyTracer) -> list[widgets.FloatSlider]:
        sliders = {
            action: widgets.FloatSlider(
                tracer.policy.get(action, 0.0),
                max=1,
                step=0.01,
                description=action.label,
                style={"handle_color": COLOURS[action]},
            )
            for action in Action
        }

        def moved(change: Any) -> None:
            if self._ignores_changes:
                return
            # Scale the other sliders down, so that the five never sum to more than 1.
            others = [slider for slider in sliders.values() if slider is not change.owner]
            total = sum(slider.value for slider in others)
            if total > 1 - change.new:
                self._set_silently(
                    {slider: slider.value * (1 - change.new) / total for slider in others}
                )
            tracer.policy = {action: slider.value for action, slider in sliders.items()}
            self._refresh()

        for slider in sliders.values():
            slider.observe(moved, "value")
        return list(sliders.values())

    def _set_silently(self, values: Mapping[widgets.Widget, object]) -> None:
        """Set the values of controls without treating the change as the user's input."""
        self._ignores_changes = True
        try:
            for control, value in values.items():
                control.value = value
        finally:
            self._ignores_changes = False

    def _choose(self, rank: int) -> None:
        """Make the hypothesis of this rank the target."""
        # A click can arrive after typing has replaced the list that it was meant for.
        if self._pair and rank < len(self._pair.hypotheses):
            self._enter(self._input._replace(target=self._pair.hypotheses[rank]))

    def _enter(self, given: PairInput) -> None:
        """Show another input, as if the user had typed it."""
        self._input = given
        self._set_silently({field: self._text(name) for name, field in self._fields.items()})
        self._refresh()

    def _with_prior(self, lattice: Lattice) -> Lattice:
        tracer = self._tracer
        return (
            inner.with_prior(tracer.model, lattice) if isinstance(tracer, ModelTracer) else lattice
        )

    def _edit(self, link: list[int] | None) -> None:
        """Add or remove a link. Without one, go back to the model's own links."""
        if self._pair is None:
            return
        lattice = self._pair.lattice
        if link is None:
            self._view.constraints = []
            self._follow_pins()
        # A click can arrive after typing has replaced the pair that it was meant for.
        elif link[0] < len(lattice.source) and link[1] < len(lattice.target):
            self._set_links(toggled(self.links or [], *link))

    def _set_links(self, links: Links) -> None:
        pins = self._pair and pins_for(self._with_prior(self._pair.lattice), links)
        self._view.constraints = pins or []
        self._unreachable_links = links if pins is None else None
        self._show_links()

    def _follow_pins(self) -> None:
        self._unreachable_links = None
        self._show_links()

    def _show_links(self) -> None:
        if (lattice := self.lattice) is None or not isinstance(self._tracer, ModelTracer):
            self._editor.alignment = None
            return
        is_edited = bool(self._view.constraints) or self._unreachable_links is not None
        note = "your alignment" if is_edited else "the model’s alignment"
        if self._unreachable_links is not None:
            note += ", which no path of this model spells"
        elif lattice.log_prob == -math.inf:
            note = "a guess by edit distance, because no path is left in the lattice"
        alignment = trace_alignment(lattice.source, lattice.target, self.links or [])
        self._editor.alignment = alignment | {"note": note, "isEdited": is_edited}

    def _refresh(self) -> None:
        """Trace the current input. If the pair has changed, drop the selection, pins and bans."""
        before = self._pair
        self._pair, trace = _try_trace(self._tracer, self._input, self.stage == "Learn")
        with self._view.hold_sync():
            if _strings_of(before) != _strings_of(self._pair):
                self._view.selection, self._view.constraints = None, []
                self._unreachable_links = None
            self._view.trace = trace
        self._show_links()

    @traitlets.observe("stage")
    def _fetch_snapshots(self, change: Any) -> None:
        """Trace the snapshots only when Learn is opened, since they double the time per input."""
        if change.new == "Learn" and self._pair and self._pair.trace["snapshots"] is None:
            self._refresh()

    def _read_selection(self, change: Any) -> None:
        self.selection = change.new and Selection(**change.new)

    @traitlets.validate("selection")
    def _checked_selection(self, proposal: Any) -> Selection | None:
        if proposal.value is None:
            return None
        if self._pair is None:
            raise DataError(f"There is no lattice to select in. {self._view.trace['error']}")
        cell = Selection(*checked("selection", proposal.value, _SelectionArgument, DataError))
        i, j = checked("i", cell.i, Count, DataError), checked("j", cell.j, Count, DataError)
        refuse_missing_cell(self._pair.lattice, i, j)
        action = None if cell.action is None else checked_action(cell.action)
        return Selection(i, j, checked("q", cell.q, Count | None, DataError), action)

    @traitlets.observe("selection")
    def _show_selection(self, change: Any) -> None:
        given = change.new._asdict().items() if change.new else ()
        self._view.selection = {key: int(n) for key, n in given if n is not None} or None


def _try_trace(
    tracer: Tracer, given: PairInput, with_snapshots: bool
) -> tuple[TracedPair | None, Trace]:
    """Return the traced pair and its trace, or None and a trace that holds the error message."""
    try:
        pair = tracer.trace(given, with_snapshots)
    # Catch everything, or ipywidgets would hide the error and keep showing the previous pair.
    except Exception as error:
        return None, {"error": str(error) if isinstance(error, ValueError) else repr(error)}
    return pair, pair.trace


def _strings_of(pair: TracedPair | None) -> object:
    return pair and (pair.lattice.source, pair.lattice.target)
