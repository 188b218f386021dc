"""The lattice explorer: its controls, its two rows of symbols, and web/explorer.js's view."""

import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import traitlets
from pydantic import Field

from hardattn.analysis.alignments import with_prior
from hardattn.analysis.quantities import probability_name
from hardattn.dataset import Links, RawDataset
from hardattn.errors import DataError
from hardattn.lattice.actions import Action, checked_action
from hardattn.lattice.lattice import Lattice, refuse_missing_cell
from hardattn.settings.validation import Count, checked
from hardattn.views import link_editing
from hardattn.views.assets import SavedView, save_page
from hardattn.views.labels import pair_label
from hardattn.views.lattice_figure import lattices_svg
from hardattn.views.trace import Trace
from hardattn.views.tracers import PairInput, ShownPair, Tracer
from hardattn.views.widgets import ScriptWidget, Still, View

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


class Explorer(View):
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
        # A pair keeps its pins and bans, so they are back when typing leads to that pair again.
        self._constraints_by_pair: dict[object, list[Trace]] = {}
        # Pins stand for the user's links. If no path spells those links, they are kept here.
        self._unreachable_links: Links | None = None
        # A bad argument raises here. Only text that is typed later gets a message in the widget.
        self._pair, trace = self._tracer.trace(given, with_snapshots=False, raises=True)
        state: Trace = {"trace": trace, "stage": self.stage, "selection": None, "constraints": []}
        self._view = ScriptWidget("explorer", self._choose, **state)
        self._editor = ScriptWidget("editor", self._edit, alignment=None)
        self._controls = ScriptWidget("controls", form=self._form(), request=None, answer=None)
        controls = [self._controls] if self._tracer.fields else []
        editors = [self._editor] if self._tracer.model else []
        super().__init__(*controls, *editors, self._view)

        self.add_class("ha-answered")
        traitlets.link((self, "stage"), (self._view, "stage"))
        self._view.observe(self._read_selection, "selection")
        self._view.observe(lambda _: self._show_links(None), "constraints")
        self._controls.observe(lambda change: self._obey_controls(change.new["values"]), "request")
        self._answer_controls()
        self._show_links(None)

    @property
    def pair(self) -> ShownPair:
        """The current pair. While the input is invalid, reading this raises `DataError`."""
        if self._pair is None:
            raise DataError(f"The explorer shows no pair. {self._view.trace['error']}")
        arcs = [(c["kind"], c["i"], c["j"], Action(c["action"])) for c in self._view.constraints]
        return self._pair._replace(constraints=arcs)

    @property
    def lattice(self) -> Lattice | None:
        """The current pair's lattice with its pins and bans, or None while the input is invalid."""
        return None if self._pair is None else self._left_by(self._view.constraints)

    @property
    def links(self) -> Links | None:
        """The links that the two rows of symbols show, or None while the input is invalid."""
        if (lattice := self.lattice) is None:
            return None
        if self._unreachable_links is not None:
            return self._unreachable_links
        links = link_editing.best_links(self._with_prior(lattice))
        if links is None:
            return link_editing.links_by_edit_distance(lattice.source, lattice.target)
        return links

    def save_html(
        self, path: str | os.PathLike[str], *, overwrite: bool = False, live: bool = True
    ) -> Path:
        """Write the explorer as one page that needs neither a kernel nor a network.

        The page holds the weights of every model, so that its reader can type any word.

        Args:
            path: The file to write.
            overwrite: Whether to replace a file that is not a page saved by hardattn.
            live: If False, the page holds no weights, but only the current pair and every model's
                n-best list for its source.

        Returns:
            The file that was written.

        Raises:
            DataError: The current input is invalid, or `path` holds another file and `overwrite`
                is False.
        """
        _ = self.pair  # This raises the error of an invalid input.
        return save_page(path, self._title, self._saved(live=live), overwrite=overwrite)

    def _saved(self, *, live: bool = True) -> SavedView:
        models: dict[str, str] = {}
        tracers = [
            {"name": name} | tracer.saved(self._input, models if live else None)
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
            return Still(f"The explorer shows no pair. {self._view.trace['error']}")
        return Still(self._title, lattices_svg({probability_name(lattice): lattice}))

    @property
    def _title(self) -> str:
        return pair_label(self._view.trace["source"], self._view.trace["target"])

    @property
    def _tracer(self) -> Tracer:
        return self._tracers[self._shown_model]

    def _form(self) -> Trace:
        """Say which controls there are."""
        fields = max((tracer.fields for tracer in self._tracers.values()), key=len)
        return {"fields": fields, "models": list(self._tracers), "policy": self._tracer.policy}

    def _values(self) -> Trace:
        """Return what the controls show: the three texts, the model's name and any policy."""
        inputs = zip(PairInput._fields, self._input, (*self._tracer.separators, ";"), strict=True)
        texts = {
            name: value if isinstance(value, str) else separator.join(value or [])
            for name, value, separator in inputs
        }
        return texts | {"model": self._shown_model, "policy": self._tracer.policy}

    def _answer_controls(self) -> None:
        """Answer the latest request of the controls with the values that are now shown.

        Only the script writes `request`, and only Python writes `answer`. A late answer therefore
        cannot undo what the user has typed or dragged since, and the script can tell that it waits.
        """
        serial = self._controls.request["serial"] if self._controls.request else 0
        self._controls.answer = {"values": self._values(), "serial": serial}

    def _obey_controls(self, values: Trace) -> None:
        shown = self._values()
        typed = {name: values[name] for name in PairInput._fields if values[name] != shown[name]}
        if "source" in typed:  # An empty list of symbols looks the same as an emptied field.
            typed["target"] = values["target"]
        self._shown_model = values["model"]
        self._tracer.policy = values["policy"]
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
        """Trace and show an input. Another pair brings its own pins and bans, and no selection."""
        self._input, before = given, _strings_of(self._pair)
        self._pair, trace = self._tracer.trace(given, with_snapshots=self.stage == "Learn")
        with self._view.hold_sync():
            if before != (after := _strings_of(self._pair)):
                self._constraints_by_pair[before] = self._view.constraints
                self._view.selection = self._unreachable_links = None
                self._view.constraints = self._constraints_by_pair.pop(after, [])
            self._view.trace = trace
        self._show_links(self._unreachable_links)
        self._answer_controls()

    def _open_row(self, data: RawDataset, row: int, links: Links | None = None) -> None:
        """Show one row of a dataset, with these links if there are any."""
        self._enter(PairInput.of_row(data, row))
        if self._pair and links is not None:
            self._set_links(links)

    def _as_row(self) -> RawDataset:
        """Return the pair that is shown, with its links, as a dataset of one row."""
        _, _, tags, lattice, _ = self.pair
        features = None if tags is None else [tags]
        return RawDataset([lattice.source], [lattice.target], features, links=[self.links])

    def _left_by(self, constraints: list[Trace]) -> Lattice:
        """Return the pair's lattice with these pins and bans."""
        lattice = self.pair.lattice
        for arc in constraints:
            constrain = lattice.pin if arc["kind"] == "pin" else lattice.ban
            lattice = constrain(arc["i"], arc["j"], Action(arc["action"]))
        return lattice

    def _with_prior(self, lattice: Lattice) -> Lattice:
        return with_prior(self._tracer.model, lattice) if self._tracer.model else lattice

    def _edit(self, toggle: list[int] | None = None) -> None:
        """Add or remove the link `toggle`. Without one, go back to the model's own links."""
        if toggle is None:
            self._view.constraints = []
            self._show_links(None)
        # A click can arrive after typing has replaced the pair that it was meant for.
        elif (now := self.lattice) and toggle[0] < len(now.source) and toggle[1] < len(now.target):
            self._set_links(link_editing.toggled(self.links or [], *toggle))

    def _set_links(self, links: Links) -> None:
        """Replace the pins by those that spell `links`. The user's bans stay."""
        bans = [each for each in self._view.constraints if each["kind"] == "ban"]
        pins = link_editing.pins_for(self._with_prior(self._left_by(bans)), links)
        self._view.constraints = bans + (pins or [])
        self._show_links(links if pins is None else None)

    def _show_links(self, unreachable: Links | None) -> None:
        """Show the links of the best path, or else these links, which no path spells."""
        self._unreachable_links = unreachable
        if (lattice := self.lattice) is None or not self._tracer.model:
            self._editor.alignment = None
            return
        is_edited = bool(self._view.constraints) or unreachable is not None
        note = "your alignment" if is_edited else "the model’s alignment"
        if unreachable is not None:
            paths = "that your bans leave" if self._view.constraints else "of this model"
            note += f", which no path {paths} spells"
        elif lattice.log_prob == -math.inf:
            note = "a guess by edit distance, because no path is left in the lattice"
        alignment = link_editing.trace_alignment(lattice.source, lattice.target, self.links or [])
        self._editor.alignment = alignment | {"note": note, "isEdited": is_edited}

    @traitlets.observe("stage")
    def _fetch_snapshots(self, change: Any) -> None:
        """Trace the snapshots only when Learn is opened, since they double the time per input."""
        if change.new == "Learn" and self._pair and self._view.trace["snapshots"] is None:
            self._enter(self._input)

    def _read_selection(self, change: Any) -> None:
        self.selection = change.new and Selection(**change.new)

    @traitlets.validate("selection")
    def _checked_selection(self, proposal: Any) -> Selection | None:
        if proposal.value is None:
            return None
        cell = Selection(*checked("selection", proposal.value, _SelectionArgument, DataError))
        i, j = checked("i", cell.i, Count, DataError), checked("j", cell.j, Count, DataError)
        refuse_missing_cell(self.pair.lattice, i, j)
        action = None if cell.action is None else checked_action(cell.action)
        return Selection(i, j, checked("q", cell.q, Count | None, DataError), action)

    @traitlets.observe("selection")
    def _show_selection(self, change: Any) -> None:
        given = change.new._asdict().items() if change.new else ()
        self._view.selection = {key: int(n) for key, n in given if n is not None} or None


def _strings_of(pair: ShownPair | None) -> object:
    return pair and (pair.lattice.source, pair.lattice.target)
