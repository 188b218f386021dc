"""The lattice explorer: its controls, its two rows of symbols, and web/explorer.js's view."""

import math
import os
from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

import anywidget
import ipywidgets as widgets
import traitlets
from pydantic import Field

from hardattn.analysis.alignments import with_prior
from hardattn.analysis.quantities import probability_name
from hardattn.dataset import Links
from hardattn.errors import DataError
from hardattn.lattice.actions import Action, checked_action
from hardattn.lattice.lattice import Lattice, refuse_missing_cell
from hardattn.support.validation import Count, checked
from hardattn.views.alignment_editor import (
    AlignmentEditor,
    best_links,
    links_by_edit_distance,
    pins_for,
    toggled,
    trace_alignment,
)
from hardattn.views.assets import SavedView, save_page, style_sheet, widget_script
from hardattn.views.controls import Controls
from hardattn.views.labels import pair_label
from hardattn.views.saved_explorer import saved_tracer
from hardattn.views.static import StaticFallback, Still, lattices_svg, message_svg
from hardattn.views.trace import Trace
from hardattn.views.tracers import (
    LatticeTracer,
    ModelTracer,
    PairInput,
    PolicyTracer,
    TracedPair,
    Tracer,
    try_trace,
)

_STAGES = "Paths", "Forward", "Backward", "Posterior", "Decode", "Learn"
_SelectionArgument = Annotated[
    Sequence[Any], Field(min_length=2, max_length=4, description="(i, j) or (i, j, q, action)")
]


class Selection(NamedTuple):
    """The cell, slot or arc that is selected in the explorer."""

    i: int
    j: int
    q: int | None = None  # This is None unless a slot is selected.
    action: Action | None = None  # This is None unless an arc is selected.


class ShownPair(NamedTuple):
    """The pair that the explorer shows.

    Attributes:
        source: The source symbols.
        target: The target symbols, or the model's prediction if the target field is empty.
        tags: The tags, or None.
        lattice: The whole lattice, without pins and bans.
        constraints: The pins and bans, each as ("pin" or "ban", i, j, action).
    """

    source: list[str]
    target: list[str]
    tags: list[str] | None
    lattice: Lattice
    constraints: list[tuple[str, int, int, Action]]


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

    selection = traitlets.Any(None)
    stage = traitlets.Enum(_STAGES, "Posterior")

    def __init__(self, tracers: dict[str, Tracer], given: PairInput) -> None:
        self._tracers, self._input = tracers, given
        self._shown_model = next(iter(tracers))
        # A bad argument raises here. Only text that is typed later gets a message in the widget.
        self._pair: TracedPair | None = self._tracer.trace(given, with_snapshots=False)
        self._view = _View(trace=self._pair.trace, layout={"width": "100%"})
        self._controls = Controls(self._form(), self._obey_controls)
        self._controls.show(self._values())
        # A pair keeps its pins and bans, so they are back when typing leads to that pair again.
        self._constraints_by_pair: dict[object, list[Trace]] = {}
        # These are set only while the user's links are ones that no pins can stand for.
        self._unreachable_links: Links | None = None
        self._editor = AlignmentEditor(layout={"width": "100%"})
        super().__init__(self._parts())

        self.add_class("ha-answered")
        self._view.on_msg(lambda _, message, __: self._choose(message["choose"]))
        self._view.observe(self._read_selection, "selection")
        traitlets.link((self, "stage"), (self._view, "stage"))
        self._view.observe(lambda _: self._follow_pins(), "constraints")
        self._editor.on_msg(lambda _, message, __: self._edit(message.get("toggle")))
        self._show_links()

    @property
    def pair(self) -> ShownPair:
        """The current pair. While the input is invalid, reading this raises `DataError`."""
        if (pair := self._pair) is None:
            raise DataError(f"The explorer shows no pair. {self._view.trace['error']}")
        arcs = [(c["kind"], c["i"], c["j"], Action(c["action"])) for c in self._view.constraints]
        return ShownPair(pair.source, pair.target, pair.tags, pair.lattice, arcs)

    @property
    def lattice(self) -> Lattice | None:
        """The current pair's lattice with its pins and bans, or None while the input is invalid."""
        if self._pair is None:
            return None
        lattice = self._pair.lattice
        for kind, i, j, action in self.pair.constraints:
            lattice = (lattice.pin if kind == "pin" else lattice.ban)(i, j, action)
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

    def save_html(
        self, path: str | os.PathLike[str], *, overwrite: bool = False, live: bool = True
    ) -> None:
        """Write the explorer as one page that needs neither a kernel nor a network.

        The page holds the weights of every model, so that its reader can type any word.

        Args:
            path: The file to write.
            overwrite: Whether to replace a file that is not a page saved by hardattn.
            live: If False, the page holds no weights, but only the current pair and every model's
                n-best list for its source.

        Raises:
            DataError: The current input is invalid, or `path` holds another file and `overwrite`
                is False.
        """
        if self._pair is None:
            raise DataError(f"There is nothing to save. {self._view.trace['error']}")
        save_page(path, self._title, self._saved(live=live), overwrite=overwrite)

    def _saved(self, *, live: bool = True) -> SavedView:
        models: dict[str, str] = {}
        tracers = [
            saved_tracer(name, tracer, self._input, models if live else None)
            for name, tracer in self._tracers.items()
        ]
        form = self._form()
        if not live or any(each["nbest"] for each in tracers):
            form["fields"] = []
        saved = {
            "state": self._view.get_state(["stage", "selection", "constraints"]),
            "form": form,
            "values": self._values(),
            "given": self._input._asdict(),
            "tracers": tracers,
        }
        return SavedView("explorer", saved, models, self._still().html())

    def _still(self) -> Still:
        if (lattice := self.lattice) is None:
            return Still("The explorer shows no pair.", message_svg(self._view.trace["error"]))
        return Still(self._title, lattices_svg({probability_name(lattice): lattice}))

    @property
    def _title(self) -> str:
        return pair_label(self._view.trace["source"], self._view.trace["target"])

    @property
    def _tracer(self) -> Tracer:
        return self._tracers[self._shown_model]

    def _parts(self) -> list[Any]:
        controls = [] if isinstance(self._tracer, LatticeTracer) else [self._controls]
        editors = [self._editor] if isinstance(self._tracer, ModelTracer) else []
        return [*controls, *editors, self._view]

    def _form(self) -> Trace:
        """Say which controls there are."""
        tracer, fields = self._tracer, ["source", "target"]
        if any(each.takes_tags for each in self._tracers.values()):
            fields.append("tags")
        return {
            "fields": [] if isinstance(tracer, LatticeTracer) else fields,
            "models": list(self._tracers),
            "policy": tracer.probabilities if isinstance(tracer, PolicyTracer) else None,
        }

    def _values(self) -> Trace:
        """Return what the controls show: the three texts, the model's name and any policy."""
        tracer = self._tracer
        inputs = zip(PairInput._fields, self._input, (*tracer.separators, ";"), strict=True)
        texts = {
            name: value if isinstance(value, str) else separator.join(value or [])
            for name, value, separator in inputs
        }
        policy = tracer.probabilities if isinstance(tracer, PolicyTracer) else None
        return texts | {"model": self._shown_model, "policy": policy}

    def _obey_controls(self, values: Trace) -> None:
        shown = self._values()
        typed = {name: values[name] for name in PairInput._fields if values[name] != shown[name]}
        if "source" in typed:  # An empty list of symbols looks the same as an emptied field.
            typed["target"] = values["target"]
        self._shown_model = values["model"]
        if isinstance(tracer := self._tracer, PolicyTracer):
            tracer.policy = dict(zip(Action, values["policy"], strict=True))
        self._type(**typed)

    def _type(self, **texts: str) -> None:
        """Take the text of the fields that have changed."""
        self._enter(self._input._replace(**texts))

    def _choose(self, rank: int) -> None:
        """Make the hypothesis of this rank the target."""
        # A click can arrive after typing has replaced the list that it was meant for.
        for chosen in self._view.trace.get("nbest", [])[rank : rank + 1]:
            self._enter(self._input._replace(target=chosen["symbols"]))

    def _enter(self, given: PairInput) -> None:
        """Show another input, as if the user had typed it."""
        self._input = given
        self._refresh()

    def _with_prior(self, lattice: Lattice) -> Lattice:
        tracer = self._tracer
        return with_prior(tracer.model, lattice) if isinstance(tracer, ModelTracer) else lattice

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
        """Trace the current input. Another pair brings its own pins and bans, and no selection."""
        before = _strings_of(self._pair)
        self._pair, trace = try_trace(self._tracer, self._input, self.stage == "Learn")
        with self._view.hold_sync():
            if before != (after := _strings_of(self._pair)):
                self._constraints_by_pair[before] = self._view.constraints
                self._view.selection = self._unreachable_links = None
                self._view.constraints = self._constraints_by_pair.pop(after, [])
            self._view.trace = trace
        self._show_links()
        self._controls.show(self._values())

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


def _strings_of(pair: TracedPair | None) -> object:
    return pair and (pair.lattice.source, pair.lattice.target)
