"""The explorer with a corrections file: Keep, Teach, and the lists that suggest what to correct."""

import os
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import anywidget
import traitlets

from hardattn.analysis.alignments import with_links
from hardattn.analysis.checks import require_edit_model, require_targets
from hardattn.analysis.teaching import Survey, check_links
from hardattn.data.corrections import CorrectionsFile, rows_equal_to
from hardattn.dataset import RawDataset, linked_rows, select_rows, targets_of
from hardattn.errors import DataError
from hardattn.storage.history import Progress
from hardattn.text.layout import split_symbols
from hardattn.transducer import Transducer
from hardattn.views.alignment_editor import trace_alignment
from hardattn.views.assets import style_sheet, widget_script
from hardattn.views.explorer import Explorer
from hardattn.views.labels import word_label
from hardattn.views.trace import Trace
from hardattn.views.tracers import ModelTracer, PairInput

_BEFORE, _AFTER = "before teaching", "after teaching"
_PAGE = 12  # A list shows this many more pairs each time that the user asks for more.
_MAX_CORRESPONDENCES = 3000
_SECONDS_BETWEEN_BARS = 0.2


class _Panel(anywidget.AnyWidget):
    """The buttons and lists that web/corrections.js draws. web/types.js describes the state."""

    _esm = widget_script("corrections")
    _css = style_sheet("corrections")
    toolbar: Any = traitlets.Dict().tag(sync=True)
    listing: Any = traitlets.Dict().tag(sync=True)
    status: Any = traitlets.Dict().tag(sync=True)


class CorrectingExplorer(Explorer):
    """The widget that `explore` returns if it is given a corrections file."""

    def __init__(
        self,
        model: Any,
        given: PairInput,
        path: str | os.PathLike[str],
        data: RawDataset,
        dev: RawDataset | None,
    ) -> None:
        model = require_edit_model(model, "corrections")
        require_targets(data, "data")
        if dev is not None:
            targets_of(dev, "dev")
        self._file = CorrectionsFile(path, has_tags=bool(model.settings.use_features))
        self._kept = self._file.read()
        self._surveys = {_BEFORE: Survey(model, data, dev)}
        self._taught_rows = select_rows(self._kept, [])
        self._panel = _Panel(layout={"width": "100%"})
        self._tab, self._length = "Worth a look", _PAGE
        self._cell: int | None = None  # The correspondence whose words are listed.
        self._listed: list[tuple[RawDataset, int, bool]] = []  # Each row, and whether it is kept.
        if given.source is None:
            survey = self._surveys[_BEFORE]
            given = _input_of(survey.aligned, survey.doubts[0].row if survey.doubts else 0)
        super().__init__({_BEFORE: ModelTracer(model)}, given)
        self._panel.on_msg(lambda _, message, __: self._obey(**message))
        self._show_list()

    @property
    def model(self) -> Transducer:
        """The model that is shown. After Teach, that is the taught model."""
        return self._survey.model

    @property
    def _survey(self) -> Survey:
        return self._surveys[self._shown_model]

    def _parts(self) -> list[Any]:
        *above, view = super()._parts()
        return [*above, self._panel, view]

    def _type(self, **texts: str) -> None:
        """Take typed text. A new source or new tags get the data's target, if it has one."""
        given, data = self._input._replace(**texts), self._survey.data
        if texts.keys() & {"source", "tags"} and not texts.get("target"):
            source, tags = given.source, given.tags or []
            if isinstance(source, str):
                source = split_symbols(source.strip(), self._tracer.separators[0])
            [tags] = self.model.spelling.read([[]], None, [tags]).features or [[]]
            targets = (
                target
                for row, target in enumerate(data.targets or [])
                if data.sources[row] == source
                if not (tags and data.features) or sorted(data.features[row]) == sorted(tags)
            )
            given = given._replace(target=next(targets, ""))
        self._enter(given)

    def _obey(self, command: str, argument: Any = None) -> None:
        """Carry out a click in the panel."""
        commands: dict[str, Callable[..., str | None]] = {
            "keep": self._keep,
            "undo": self._undo,
            "teach": self._teach,
            "remove": self._remove,
            "open": self._open,
            "tab": self._open_tab,
            "cell": self._open_cell,
            "more": self._show_more,
            "model": self._switch_model,
        }
        with self._reporting() as notes:
            notes.append(commands[command](*[argument] * (argument is not None)) or "")
            self._kept = self._file.read()
        self._show_links()
        self._show_list()

    @contextmanager
    def _reporting(self) -> Iterator[list[str]]:
        """Show notes, warnings and errors in the panel, since ipywidgets would hide them."""
        notes: list[str] = []
        try:
            with warnings.catch_warnings(
                record=True, action="always", category=UserWarning
            ) as seen:
                yield notes
            notes += dict.fromkeys(str(w.message) for w in seen if w.category is UserWarning)
            self._panel.status = {"text": " ".join(notes).strip()}
        except (Exception, KeyboardInterrupt) as error:
            self._panel.status = {"text": str(error) or "Interrupted.", "isError": True}

    def _correction(self) -> RawDataset:
        if self._pair is None:
            raise DataError(f"There is nothing to keep. {self._view.trace['error']}")
        lattice, tags = self._pair.lattice, self._pair.tags
        features = None if tags is None else [tags]
        return RawDataset([lattice.source], [lattice.target], features, links=[self.links])

    def _keep(self) -> str:
        correction = self._correction()
        check_links(self.model, correction)
        self._file.keep(correction)
        return f"Kept in {self._file.path.name}. Teach makes the model learn it."

    def _undo(self) -> str:
        self._file.undo()
        return f"The last change to {self._file.path.name} was undone."

    def _remove(self, index: int) -> str:
        data, row, _ = self._listed[index]
        self._file.remove(select_rows(data, [row]))
        return f"Removed from {self._file.path.name}. Undo brings it back."

    def _teach(self) -> str:
        if not (kept := self._file.read()):
            raise DataError("There is nothing to teach yet: correct a pair, and press Keep.")
        first, due = self._surveys[_BEFORE], 0.0

        def show(progress: Progress) -> None:
            nonlocal due
            if progress.finished or time.monotonic() >= due:
                due = time.monotonic() + _SECONDS_BETWEEN_BARS
                text = "Comparing the models…" if progress.finished else "Teaching…"
                self._panel.status = {"text": text, "progress": progress.step / progress.steps}

        # Teaching starts from the first model each time, so a removed correction leaves no trace.
        taught = first.model._fine_tune(kept, first.data, show)
        self._surveys[_AFTER], self._taught_rows = Survey(taught, first.data, first.dev), kept
        first.rows_moved_in(self._surveys[_AFTER])  # Do this now, while the progress bar shows.
        self._tracers[_AFTER] = ModelTracer(taught)
        self._switch_model(_AFTER)
        self._open_tab("What changed")
        return f"Taught {len(kept):,} correction(s)."

    def _switch_model(self, name: str) -> None:
        self._cell, self._view.constraints = None, []
        self._constraints_by_pair.clear()
        self._shown_model = name
        self._refresh()

    def _open(self, index: int) -> None:
        data, row, is_kept = self._listed[index]
        self._enter(_input_of(data, row))
        if is_kept and self._pair:
            self._set_links(linked_rows(data)[row])

    def _open_tab(self, name: str) -> None:
        self._tab, self._cell, self._length = name, None, _PAGE

    def _open_cell(self, index: int) -> None:
        self._cell, self._length = None if index == self._cell else index, _PAGE

    def _show_more(self) -> None:
        self._length += 4 * _PAGE

    def _show_links(self) -> None:
        super()._show_links()
        verdict = ""
        if self._pair:
            kept = linked_rows(self._kept)
            for row in rows_equal_to(self._kept, self._correction()):
                verdict = "This alignment is kept."
                if kept[row] != self.links:
                    verdict = "Another alignment of this pair is kept."
        self._panel.toolbar = {
            "verdict": verdict,
            "canKeep": self._pair is not None,
            "canUndo": self._file.can_undo,
            "kept": len(self._kept),
            "models": list(self._surveys),
            "model": self._shown_model,
        }

    def _show_list(self) -> None:
        lists = {"Worth a look": self._doubts, "Correspondences": self._table, "Kept": self._own}
        if _AFTER in self._surveys:
            lists["What changed"] = self._changes
        self._listed = []
        self._panel.listing = {"tabs": list(lists), "tab": self._tab} | lists[self._tab]()

    def _entry(self, data: RawDataset, row: int, note: str = "", *, is_kept: bool = False) -> Trace:
        """Return one pair of a list, and remember it for the click that opens it."""
        self._listed.append((data, row, is_kept))
        tags = word_label(data.features[row], ";") if data.features else ""
        index = len(self._listed) - 1
        return {"index": index, "alignment": _alignment(data, row), "tags": tags, "note": note}

    def _doubts(self) -> Trace:
        aligned, kept = self._survey.aligned, self._kept
        doubts = [
            doubt
            for doubt in self._survey.doubts
            if not rows_equal_to(kept, select_rows(aligned, [doubt.row]))
        ]
        entries = [
            self._entry(
                aligned,
                row,
                f"{probability:.1%} sure, at “{word_label(symbols, ' ')}”"
                + (f"; {alike:,} more like it" if alike else ""),
            )
            for row, probability, symbols, alike in doubts[: self._length]
        ]
        hint = (
            "The model is least sure of these alignments, one of each kind. Click one to open it."
        )
        return {"hint": hint} | _page(entries, len(doubts))

    def _table(self) -> Trace:
        table = self._survey.correspondences
        shown = table.nlargest(_MAX_CORRESPONDENCES, "count").sort_index()
        rows = [] if self._cell is None else table["rows"].iloc[self._cell]
        cells = shown.drop(columns=["examples", "rows"]).reset_index().to_dict("records")
        hint = "Each line shows what a source symbol becomes. Click a cell to list its words."
        if len(shown) < len(table):
            hint += f" Only the {len(shown):,} most frequent of {len(table):,} cells are shown."
        entries = [self._entry(self._survey.aligned, row) for row in rows[: self._length]]
        return {"hint": hint, "cells": cells, "cell": self._cell} | _page(entries, len(rows))

    def _own(self) -> Trace:
        latest_first = range(len(self._kept))[::-1][: self._length]
        entries = [
            self._entry(self._kept, row, is_kept=True) | {"canRemove": True} for row in latest_first
        ]
        hint = f"These are the lines of {self._file.path.name}, which you can also edit by hand."
        return {"hint": hint} | _page(entries, len(self._kept))

    def _changes(self) -> Trace:
        old, new = self._surveys.values()
        kept, entries = self._taught_rows, []
        rows = range(len(kept))[::-1][: self._length]
        pairs = replace(select_rows(kept, rows), links=None)
        with warnings.catch_warnings(action="ignore"):  # The old model may lack their symbols.
            before, after = (with_links(survey.model, pairs) for survey in (old, new))
            answers = new.model.predict(pairs.sources, pairs.features)
        found, given = linked_rows(after), linked_rows(kept)
        for at, row in enumerate(rows):
            note = "your correction: learnt"
            if found.get(at) != given[row]:
                note = "your correction: the alignment was not learnt"
            elif new.model.spelling.for_user((after.targets or [])[at]) != answers[at][0]:
                note += f", but it predicts “{word_label(answers[at].prediction)}”"
            entries.append(self._entry(after, at, note) | {"before": _alignment(before, at)})
        taught = {tuple(source) for source in kept.sources}
        moved = [r for r in old.rows_moved_in(new) if tuple(new.aligned.sources[r]) not in taught]
        entries += [
            self._entry(new.aligned, row) | {"before": _alignment(old.aligned, row)}
            for row in moved[: self._length]
        ]
        hint = f"The alignments of {len(moved):,} other word(s) moved."
        if old.dev_accuracy is not None:
            hint += f" Dev accuracy was {old.dev_accuracy:.1%}, and is now {new.dev_accuracy:.1%}."
        return {"hint": hint} | _page(entries, len(kept) + len(moved))


def _page(entries: list[Trace], total: int) -> Trace:
    return {"entries": entries, "total": total}


def _alignment(data: RawDataset, row: int) -> Trace | None:
    links = (data.links or [])[row]
    source, target = data.sources[row], (data.targets or [])[row]
    return None if links is None else trace_alignment(source, target, links)


def _input_of(data: RawDataset, row: int) -> PairInput:
    tags = data.features[row] if data.features else None
    return PairInput(data.sources[row], (data.targets or [])[row], tags)
