"""The explorer with a corrections file: Keep, Teach, and the lists that suggest what to correct."""

import os
import warnings
from dataclasses import replace
from typing import Any

from hardattn.analysis.alignments import with_links
from hardattn.analysis.teaching import Survey, check_links
from hardattn.data.corrections import CorrectionsFile, rows_equal_to
from hardattn.dataset import Links, RawDataset, linked_rows, select_rows
from hardattn.errors import DataError
from hardattn.text.layout import split_symbols
from hardattn.training.progress import Progress, reporting_to
from hardattn.transducer import Transducer
from hardattn.views.explorer import Explorer
from hardattn.views.labels import word_label
from hardattn.views.link_editing import trace_alignment
from hardattn.views.trace import Trace
from hardattn.views.tracers import ModelTracer, PairInput
from hardattn.views.widgets import ScriptWidget, warnings_as_notes

_BEFORE, _AFTER = "before teaching", "after teaching"
_PAGE = 12  # A list shows this many more pairs each time that the user asks for more.
_MAX_CORRESPONDENCES = 3000


class CorrectingExplorer(Explorer):
    """The widget that `explore` returns if it is given a corrections file."""

    def __init__(self, survey: Survey, given: PairInput, path: str | os.PathLike[str]) -> None:
        self._file = CorrectionsFile(path, has_tags=bool(survey.model.settings.use_features))
        self._kept = self._taught = self._file.read()
        self._surveys = {_BEFORE: survey}
        self._panel = ScriptWidget("corrections", self._obey, toolbar={}, listing={}, status={})
        self._tab, self._length = "Worth a look", _PAGE
        self._cell: int | None = None  # The correspondence whose words are listed.
        self._listed: list[tuple[RawDataset, int]] = []  # The rows in the open list.
        if given.source is None:
            given = _input_of(survey.aligned, survey.doubts[0].row if survey.doubts else 0)
        super().__init__({_BEFORE: ModelTracer(survey.model)}, given)
        self._show_list()

    @property
    def model(self) -> Transducer:
        """The model that is shown. After Teach, that is the taught model."""
        return self._survey.model

    @property
    def _survey(self) -> Survey:
        return self._surveys[self._shown_model]

    def _parts(self) -> list[ScriptWidget]:
        *above, view = super()._parts()
        return [*above, self._panel, view]

    def _type(self, **texts: str) -> None:
        """Take typed text. A new source or new tags get the data's target, if it has one."""
        given = self._input._replace(**texts)
        if texts.keys() & {"source", "tags"} and not texts.get("target"):
            source, tags = given.source or [], given.tags or []
            if isinstance(source, str):
                source = split_symbols(source.strip(), self._tracer.separators[0])
            given = given._replace(target=self._survey.target_of(source, tags) or "")
        self._enter(given)

    def _obey(self, command: str, **argument: Any) -> None:
        """Carry out a click in the panel with the method `_on_<command>`, and show its outcome."""
        try:
            with warnings_as_notes() as notes:
                notes.append(getattr(self, f"_on_{command}")(*argument.values()) or "")
                self._kept = self._file.read()
            self._panel.status = {"text": " ".join(notes).strip()}
        # Catch everything, or ipywidgets would hide the error.
        except (Exception, KeyboardInterrupt) as error:
            self._panel.status = {"text": str(error) or "Interrupted.", "isError": True}
        self._show_links(self._unreachable_links)
        self._show_list()

    def _correction(self) -> RawDataset:
        """Return the pair that is shown, with its links, as a dataset of one row."""
        _, _, tags, lattice, _ = self.pair
        features = None if tags is None else [tags]
        return RawDataset([lattice.source], [lattice.target], features, links=[self.links])

    def _on_keep(self) -> str:
        check_links(self.model, correction := self._correction())
        self._file.keep(correction)
        return f"Kept in {self._file.path.name}. Teach makes the model learn it."

    def _on_undo(self) -> str:
        self._file.undo()
        return f"The last change to {self._file.path.name} was undone."

    def _on_remove(self, index: int) -> str:
        data, row = self._listed[index]
        self._file.remove(select_rows(data, [row]))
        return f"Removed from {self._file.path.name}. Undo brings it back."

    def _on_teach(self) -> str:
        if not (kept := self._file.read()):
            raise DataError("There is nothing to teach yet: correct a pair, and press Keep.")

        def show(progress: Progress) -> None:
            text = "Comparing the models…" if progress.finished else "Teaching…"
            # Only a changed status is sent, so rounding limits the number of messages.
            share = round(progress.step / progress.steps, 2)
            self._panel.status = {"text": text, "progress": share}

        # Teaching starts from the first model each time, so a removed correction leaves no trace.
        first = self._surveys[_BEFORE]
        with reporting_to(show):
            taught = first.model.fine_tune(kept, first.data)
        self._surveys[_AFTER], self._taught = replace(first, model=taught), kept
        first.rows_moved_in(self._surveys[_AFTER])  # Do this now, while the progress bar shows.
        self._tracers[_AFTER] = ModelTracer(taught)
        self._on_model(_AFTER)
        self._on_tab("What changed")
        return f"Taught {len(kept):,} correction(s)."

    def _on_model(self, name: str) -> None:
        self._cell, self._view.constraints = None, []
        self._constraints_by_pair.clear()
        self._shown_model = name
        self._enter(self._input)

    def _on_open(self, index: int) -> None:
        data, row = self._listed[index]
        self._enter(_input_of(data, row))
        if self._tab == "Kept" and self._pair:
            self._set_links(linked_rows(data)[row])

    def _on_tab(self, name: str) -> None:
        self._tab, self._cell, self._length = name, None, _PAGE

    def _on_cell(self, index: int) -> None:
        self._cell, self._length = None if index == self._cell else index, _PAGE

    def _on_more(self) -> None:
        self._length += 4 * _PAGE

    def _show_links(self, unreachable: Links | None) -> None:
        super()._show_links(unreachable)
        verdict = ""
        if self._pair:
            for row in rows_equal_to(self._kept, self._correction()):
                verdict = "Another alignment of this pair is kept."
                if linked_rows(self._kept)[row] == self.links:
                    verdict = "This alignment is kept."
        self._panel.toolbar = {
            "verdict": verdict,
            "canKeep": self._pair is not None,
            "canUndo": self._file.can_undo,
            "kept": len(self._kept),
            "models": list(self._surveys),
            "model": self._shown_model,
        }

    def _show_list(self) -> None:
        lists = {"Worth a look": self._doubts, "Correspondences": self._counts, "Kept": self._lines}
        if _AFTER in self._surveys:
            lists["What changed"] = self._changes
        self._listed = []
        opened = {"tabs": list(lists), "tab": self._tab, "cell": self._cell}
        self._panel.listing = opened | lists[self._tab]()

    def _entry(self, data: RawDataset, row: int, note: str = "") -> Trace:
        """Return one pair of a list, and remember it for the click that opens it."""
        self._listed.append((data, row))
        tags = word_label(data.features[row], ";") if data.features else ""
        index = len(self._listed) - 1
        return {"index": index, "alignment": _alignment(data, row), "tags": tags, "note": note}

    def _is_kept(self, data: RawDataset, row: int) -> bool:
        return bool(rows_equal_to(self._kept, select_rows(data, [row])))

    def _doubts(self) -> Trace:
        """List the doubtful alignments that the user has not settled yet."""
        aligned, entries = self._survey.aligned, []
        doubts = [doubt for doubt in self._survey.doubts if not self._is_kept(aligned, doubt.row)]
        for row, probability, symbols, alike in doubts[: self._length]:
            note = f"{probability:.1%} sure, at “{word_label(symbols, ' ')}”"
            note += f"; {alike:,} more like it" if alike else ""
            entries.append(self._entry(aligned, row, note))
        hint = "The model is least sure of these alignments, one of each kind. Click to open one."
        return {"hint": hint, "entries": entries, "total": len(doubts)}

    def _counts(self) -> Trace:
        """List the correspondences, and the words of the one that is open."""
        table = self._survey.correspondences
        shown = table.nlargest(_MAX_CORRESPONDENCES, "count").sort_index()
        rows = [] if self._cell is None else table["rows"].iloc[self._cell]
        cells = shown.drop(columns=["examples", "rows"]).reset_index().to_dict("records")
        hint = "Each line shows what a source symbol becomes. Click a cell to list its words."
        if len(shown) < len(table):
            hint += f" Only the {len(shown):,} most frequent of {len(table):,} cells are shown."
        entries = [self._entry(self._survey.aligned, row) for row in rows[: self._length]]
        return {"hint": hint, "entries": entries, "total": len(rows), "cells": cells}

    def _lines(self) -> Trace:
        """List the lines of the corrections file."""
        latest_first = range(len(self._kept))[::-1][: self._length]
        entries = [self._entry(self._kept, row) | {"canRemove": True} for row in latest_first]
        hint = f"These are the lines of {self._file.path.name}, which you can also edit by hand."
        return {"hint": hint, "entries": entries, "total": len(self._kept)}

    def _changes(self) -> Trace:
        """List the corrections that were taught, and then the other words that moved."""
        old, new = self._surveys.values()
        kept, entries = self._taught, []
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
            elif new.model.spelling.for_user(after.gold_targets[at]) != answers[at][0]:
                note += f", but it predicts “{word_label(answers[at].prediction)}”"
            entries.append(self._entry(after, at, note) | {"before": _alignment(before, at)})
        taught = {tuple(source) for source in kept.sources}
        moved = [r for r in old.rows_moved_in(new) if tuple(new.aligned.sources[r]) not in taught]
        for row in moved[: self._length]:
            entries.append(self._entry(new.aligned, row) | {"before": _alignment(old.aligned, row)})
        hint = f"The alignments of {len(moved):,} other word(s) moved."
        if old.dev_accuracy is not None:
            hint += f" Dev accuracy was {old.dev_accuracy:.1%}, and is now {new.dev_accuracy:.1%}."
        return {"hint": hint, "entries": entries, "total": len(kept) + len(moved)}


def _alignment(data: RawDataset, row: int) -> Trace | None:
    links = (data.links or [])[row]
    source, target = data.sources[row], data.gold_targets[row]
    return None if links is None else trace_alignment(source, target, links)


def _input_of(data: RawDataset, row: int) -> PairInput:
    tags = data.features[row] if data.features else None
    return PairInput(data.sources[row], data.gold_targets[row], tags)
