"""The lattice explorer: ipywidgets controls around the view that web/explorer.js draws."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import anywidget
import ipywidgets as widgets
import traitlets

from hardattn.errors import DataError
from hardattn.lab.views.assets import save_page, style_sheet, widget_script
from hardattn.lab.views.labels import COLOURS
from hardattn.lab.views.stills import WithStill, lattice_still, message_still
from hardattn.lab.views.subjects import (
    Entries,
    Entry,
    LatticeSubject,
    PolicySubject,
    Subject,
    subjects_of,
)
from hardattn.lab.views.trace import Answer, Trace
from hardattn.lattice.actions import Action
from hardattn.lattice.lattice import Lattice
from hardattn.transducer import Transducer

_STAGES = "Paths", "Forward", "Backward", "Posterior", "Decode", "Learn"
# In a larger lattice, only the pair on show is saved with its snapshots.
_MOST_ARCS_SAVED_IN_FULL = 10_000
_SNUG = {"description_width": "initial"}


def explore(
    model: Transducer | Mapping[Any, Transducer] | Mapping[Action, float] | Lattice,
    source: str | Sequence[str] | None = None,
    target: str | Sequence[str] | None = None,
    features: str | Sequence[str] | None = None,
) -> "Explorer":
    """Step through the lattice of a pair, edit the pair, and pin or ban its arcs.

    Takes a model, a dict of models to switch between, a dict of probabilities by `Action`, or a
    `Lattice` alone. Without a target, each model explains its own prediction.
    """
    entries = Entries(source, target, features)
    return Explorer(subjects_of(model, entries), entries)


class Selection(NamedTuple):
    i: int
    j: int
    q: int | None = None  # None unless a slot is selected
    action: Action | None = None  # None unless an arc is selected


class _View(anywidget.AnyWidget):
    _esm = widget_script("explorer")
    _css = style_sheet("explorer")
    trace: Any = traitlets.Dict().tag(sync=True)
    stage = traitlets.Unicode("Posterior").tag(sync=True)
    selection: Any = traitlets.Dict(default_value=None, allow_none=True).tag(sync=True)
    constraints: Any = traitlets.List().tag(sync=True)


class Explorer(WithStill, widgets.VBox):
    """What `explore` returns. `selection` and `stage` can be read, set and observed."""

    _view_kind = "explorer"
    selection = traitlets.Any(None)
    stage = traitlets.Enum(_STAGES, "Posterior")

    def __init__(self, subjects: dict[str, Subject], entries: Entries) -> None:
        self._subjects, self._entries = subjects, entries
        self._model = widgets.Dropdown(options=list(subjects), description="Model", style=_SNUG)
        # Not guarded: bad arguments raise, and only bad typing ends in a message.
        self._answer: Answer | None = self._subject.answer(entries, with_snapshots=False)
        self._view = _View(trace=self._answer.trace, layout={"width": "100%"})
        self._fields = {name: self._field(name) for name in Entries._fields}
        self._is_filling = False
        super().__init__([*self._controls(), self._view])

        self._model.observe(lambda _: self._ask(), "value")
        self._view.on_msg(lambda _, message, __: self._choose(message["choose"]))
        self._view.observe(self._read_selection, "selection")
        traitlets.link((self, "stage"), (self._view, "stage"))

    @property
    def lattice(self) -> Lattice | None:
        """The lattice of the pair on show, with its pins and bans; None while input is bad."""
        if self._answer is None:
            return None
        lattice = self._answer.lattice
        for arc in self._view.constraints:
            constrain = lattice.pin if arc["kind"] == "pin" else lattice.ban
            lattice = constrain(arc["i"], arc["j"], arc["action"])
        return lattice

    def save_html(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write one file that needs no kernel and no network, with every model's n-best list.

        Any file but a page saved like this is only replaced with `overwrite=True`.
        """
        trace = self._view.trace
        if self._answer is None:
            raise DataError(f"There is nothing to save. {trace['error']}")
        title = f"{trace['source']} → {trace['target']}"
        save_page(path, self._view_kind, title, self._saved(), overwrite=overwrite)

    def _saved(self) -> dict[str, Any]:
        subject = self._subject
        policy = None
        if isinstance(subject, PolicySubject) and self._answer:
            policy = subject.traced(self._answer.lattice)
        return {
            "state": self._view.get_state(["stage", "selection", "constraints"]),
            "traces": [[name, self._traces(each)] for name, each in self._subjects.items()],
            "shown": self._model.index,
            "policy": policy,
        }

    def _traces(self, subject: Subject) -> list[Trace | None]:
        """That of the pair, then each hypothesis's, with None for the pair again."""
        answer, trace = _guarded_answer(subject, self._entries, with_snapshots=True)
        if answer is None:
            return [trace]
        is_small = answer.lattice.policy.size <= _MOST_ARCS_SAVED_IN_FULL
        traces: list[Trace | None] = [trace]
        for target, listed in zip(answer.hypotheses, trace["nbest"], strict=True):
            entries = self._entries._replace(target=target)
            other = None if listed["isShown"] else _guarded_answer(subject, entries, is_small)[1]
            traces.append(other and other | {"isSaved": True})
        return traces

    def _still(self) -> dict[str, str]:
        lattice = self.lattice
        picture = lattice_still(lattice) if lattice else message_still(self._view.trace["error"])
        return {"image/svg+xml": picture, "text/plain": "<lattice explorer>"}

    @property
    def _subject(self) -> Subject:
        return self._subjects[self._model.value]

    def _controls(self) -> list[widgets.Box]:
        subject = self._subject
        if isinstance(subject, LatticeSubject):
            return []
        row = [self._fields["source"], self._fields["target"]]
        if any(each.takes_tags for each in self._subjects.values()):
            row.append(self._fields["tags"])
        if len(self._subjects) > 1:
            row.append(self._model)
        for control in row:
            control.layout = {"flex": "1 1 170px", "width": "auto", "margin": "2px 12px 6px 0"}
        rows = [row, self._sliders(subject)] if isinstance(subject, PolicySubject) else [row]
        return [widgets.Box(each, layout={"flex_flow": "row wrap"}) for each in rows]

    def _text(self, name: str, entry: Entry) -> str:
        separator = dict(zip(Entries._fields, [*self._subject.separators, ";"], strict=True))[name]
        return entry if isinstance(entry, str) else separator.join(entry or [])

    def _field(self, name: str) -> widgets.Text:
        predicts = name == "target" and not isinstance(self._subject, PolicySubject)
        field = widgets.Text(
            self._text(name, getattr(self._entries, name)),
            description=name.title(),
            placeholder="the model’s prediction" if predicts else "",
            style=_SNUG,
        )

        def typed(change: Any) -> None:
            if not self._is_filling:
                self._entries = self._entries._replace(**{name: change.new})
                self._ask()

        field.observe(typed, "value")
        return field

    def _sliders(self, subject: PolicySubject) -> list[widgets.FloatSlider]:
        sliders = {
            action: widgets.FloatSlider(
                subject.policy.get(action, 0.0),
                max=1,
                step=0.01,
                description=action.label,
                style={"handle_color": COLOURS[action]},
            )
            for action in Action
        }

        def moved(change: Any) -> None:
            if self._is_filling:
                return
            # The others give way, so that the five never sum to more than 1.
            others = [slider for slider in sliders.values() if slider is not change.owner]
            total = sum(slider.value for slider in others)
            if total > 1 - change.new:
                self._fill({slider: slider.value * (1 - change.new) / total for slider in others})
            subject.policy = {action: slider.value for action, slider in sliders.items()}
            self._ask()

        for slider in sliders.values():
            slider.observe(moved, "value")
        return list(sliders.values())

    def _fill(self, values: Mapping[widgets.Widget, object]) -> None:
        """Set controls without taking that for the user's input."""
        self._is_filling = True
        try:
            for control, value in values.items():
                control.value = value
        finally:
            self._is_filling = False

    def _choose(self, rank: int) -> None:
        # A click can arrive after typing has replaced the list that it was meant for.
        if self._answer and rank < len(self._answer.hypotheses):
            target = self._answer.hypotheses[rank]
            self._entries = self._entries._replace(target=target)
            self._fill({self._fields["target"]: self._text("target", target)})
            self._ask()

    def _ask(self) -> None:
        before = self._answer
        self._answer, trace = _guarded_answer(self._subject, self._entries, self.stage == "Learn")
        with self._view.hold_sync():
            if _pair_of(before) != _pair_of(self._answer):
                self._view.selection, self._view.constraints = None, []
            self._view.trace = trace

    @traitlets.observe("stage")
    def _fetch_snapshots(self, change: Any) -> None:
        """They take as long as all the rest, so they wait until they are looked at."""
        if change.new == "Learn" and self._answer and self._answer.trace["snapshots"] is None:
            self._ask()

    def _read_selection(self, change: Any) -> None:
        self.selection = change.new and Selection(**change.new)

    @traitlets.validate("selection")
    def _checked_selection(self, proposal: Any) -> Selection | None:
        if proposal.value is None:
            return None
        if self._answer is None or not isinstance(proposal.value, tuple | list):
            raise DataError("A selection is None, or (i, j) of the lattice on show.")
        i, j, q, action = Selection(*proposal.value)
        checked = self._answer.lattice._checked_arc(i, j, action or Action.DELETE)
        if q is not None and q < 0:
            raise DataError(f"There is no slot {q}: slots count from 0.")
        return Selection(int(i), int(j), q and int(q), None if action is None else checked)

    @traitlets.observe("selection")
    def _show_selection(self, change: Any) -> None:
        given = change.new._asdict().items() if change.new else ()
        self._view.selection = {key: int(n) for key, n in given if n is not None} or None


def _guarded_answer(
    subject: Subject, entries: Entries, with_snapshots: bool
) -> tuple[Answer | None, Trace]:
    try:
        answer = subject.answer(entries, with_snapshots)
    # Any error at all, or ipywidgets would swallow it and leave the old picture standing.
    except Exception as error:
        return None, {"error": str(error) if isinstance(error, ValueError) else repr(error)}
    return answer, answer.trace


def _pair_of(answer: Answer | None) -> object:
    return answer and (answer.lattice.source, answer.lattice.target)
