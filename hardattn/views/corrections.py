"""The explorer with a corrections file: Keep, Teach, and the lists that suggest what to correct."""

import warnings
from contextlib import suppress
from dataclasses import replace

from hardattn.analysis.alignments import with_links
from hardattn.analysis.checks import require_edit_model
from hardattn.analysis.live_project import LiveProject
from hardattn.analysis.teaching import Survey, check_links
from hardattn.data.corrections import corrected
from hardattn.dataset import Links, RawDataset, input_keys, linked_rows, rows_by_input, select_rows
from hardattn.errors import DataError
from hardattn.text.notation import split_symbols
from hardattn.transducer import Transducer
from hardattn.views.explorer import Explorer
from hardattn.views.labels import word_label
from hardattn.views.link_editing import links_by_edit_distance, trace_alignment
from hardattn.views.trace import Trace
from hardattn.views.tracers import ModelTracer, PairInput
from hardattn.views.widgets import ProjectView, ScriptWidget

_BEFORE, _AFTER = "before teaching", "after teaching"
_PAGE = 12  # A list shows this many more pairs each time that the user asks for more.
_MAX_CORRESPONDENCES = 3000


class CorrectingExplorer(Explorer, ProjectView):
    """The widget that `explore` returns if it is given a corrections file."""

    def __init__(self, project: LiveProject, given: PairInput) -> None:
        self._project, self._file = project, project.corrections
        self._kept, self._taught = project.kept, project.lessons
        first = require_edit_model(project.first, "corrections")
        survey = Survey(first, self._corrected_forms(), project.dev)
        self._surveys = {_BEFORE: survey}
        self._panel = ScriptWidget("corrections", self._obey, toolbar={}, listing={}, status={})
        self._tab, self._length = "Worth a look", _PAGE
        self._cell: int | None = None  # The correspondence whose words are listed.
        self._listed: list[tuple[RawDataset, int]] = []  # The rows in the open list.
        if given.source is None:
            given = PairInput.of_row(survey.aligned, survey.doubts[0].row if survey.doubts else 0)
        super().__init__({_BEFORE: ModelTracer(first)}, given)
        self.children = [self._controls, self._editor, self._panel, self._view]
        self._follow_project()
        project.watch(id(self), self._follow_project)

    def _corrected_forms(self) -> RawDataset:
        """Return the project's rows without the corrected links, which need no new survey."""
        return corrected(self._project.file_rows, replace(self._kept, links=None))

    def _follow_project(self) -> None:
        """Show the project's current forms and its current model."""
        project, first = self._project, self._surveys[_BEFORE]
        self._kept = project.kept
        if (rows := self._corrected_forms()).targets != first.data.targets:
            self._surveys = {name: replace(s, data=rows) for name, s in self._surveys.items()}
            self._cell = None
        if project.model is not [*self._surveys.values()][-1].model:
            self._surveys = {_BEFORE: self._surveys[_BEFORE]}
            self._tab = "Kept" if self._tab == "What changed" else self._tab
            if project.model is not project.first:
                taught = require_edit_model(project.model, "corrections")
                self._surveys[_AFTER] = Survey(taught, rows, project.dev)
                self._tracers[_AFTER], self._taught = ModelTracer(taught), project.lessons
            self._on_model([*self._surveys][-1])
        self._draw()

    @property
    def model(self) -> Transducer:
        """The model that is shown. After Teach, that is the taught model."""
        return self._survey.model

    @property
    def _survey(self) -> Survey:
        return self._surveys[self._shown_model]

    def _type(self, **texts: str) -> None:
        """Take typed text. A new source or new tags get the data's target, if it has one."""
        given = self._input._replace(**texts)
        if texts.keys() & {"source", "tags"} and not texts.get("target"):
            source, tags = given.source or [], given.tags or []
            if isinstance(source, str):
                source = split_symbols(source.strip(), self._tracer.separators[0])
            forms = []
            with suppress(DataError):  # The explorer itself says what is wrong with the input.
                [tags] = self.model.spelling.read([[]], None, [tags]).features or [[]]
                forms = self._project.forms(source, tags)
            given = given._replace(target=forms[0] if forms else "")
        self._enter(given)

    def _on_keep(self, second: bool = False) -> str:
        check_links(self.model, self._as_row())
        replaced = self._project.keep(self._as_row(), second=second)
        instead = f", in place of {self._quoted(replaced)}" if replaced else ""
        return f"Kept in {self._file.path.name}{instead}. Teach makes the model learn it."

    def _on_undo(self) -> str:
        self._file.undo()
        return f"The last change to {self._file.path.name} was undone."

    def _quoted(self, forms: list[list[str]]) -> str:
        texts = map(self._tracer.separators[1].join, map(self.model.spelling.for_user, forms))
        return " and ".join(f"“{text}”" for text in texts)

    def _on_remove(self, index: int) -> str:
        data, row = self._listed[index]
        self._file.remove(select_rows(data, [row]))
        return f"Removed from {self._file.path.name}. Undo brings it back."

    def _on_teach(self) -> str:
        if not (kept := self._project.lessons) and _AFTER not in self._surveys:
            raise DataError("There is nothing to teach yet: correct a pair, and press Keep.")
        self._relearn("Teaching…", "Comparing the models…")
        if not kept:
            return "No correction is left to learn, so the first model is back."
        before, after = self._surveys.values()
        before.rows_moved_in(after)  # Do this now, while the progress bar shows.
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
        self._open_row(data, row, linked_rows(data)[row] if self._tab == "Kept" else None)

    def _on_tab(self, name: str) -> None:
        self._tab, self._cell, self._length = name, None, _PAGE

    def _on_cell(self, index: int) -> None:
        self._cell, self._length = None if index == self._cell else index, _PAGE

    def _on_more(self) -> None:
        self._length += 4 * _PAGE

    def _show_links(self, unreachable: Links | None) -> None:
        super()._show_links(unreachable)
        verdict, others = "", []
        if self._pair:
            shown, kept, forms = self._as_row(), self._kept, []
            with suppress(DataError, OSError):  # The panel's status names a damaged file.
                forms = self._project.forms(shown.sources[0], self._pair.tags)
            if others := [] if shown.gold_targets[0] in forms else forms:
                verdict = f"Keep replaces {'one of ' * (len(others) > 1)}{self._quoted(others)}."
            for row in rows_by_input(kept).get(input_keys(shown)[0], []):
                if kept.gold_targets[row] == shown.gold_targets[0]:
                    is_same = linked_rows(kept).get(row) == self.links
                    verdict = f"This {'alignment' if is_same else 'form'} is kept."
        self._panel.toolbar = {
            "verdict": verdict,
            "canKeep": self._pair is not None,
            "canAdd": bool(others),
            "canUndo": self._file.changes > 0,
            "kept": len(self._kept),
            "models": list(self._surveys),
            "model": self._shown_model,
        }

    def _draw(self) -> None:
        with suppress(DataError, OSError):  # The panel's status names a damaged file.
            self._kept = self._project.kept
        self._show_links(self._unreachable_links)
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

    def _doubts(self) -> Trace:
        """List the doubtful alignments that the user has not settled yet."""
        aligned, entries = self._survey.aligned, []
        rows_of = rows_by_input(aligned)
        settled = {row for key in rows_by_input(self._kept) for row in rows_of.get(key, [])}
        doubts = [doubt for doubt in self._survey.doubts if doubt.row not in settled]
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
        kept, given, entries = self._kept, linked_rows(self._kept), []
        # A line that gives only a form is drawn with the links of a shortest edit script.
        guessed = map(links_by_edit_distance, kept.sources, kept.gold_targets)
        drawn = replace(kept, links=[given.get(row, links) for row, links in enumerate(guessed)])
        for row in latest_first:
            note = "form only" if kept.gold_targets[row] else "no such form"
            entries.append(self._entry(drawn, row, note * (row not in given)) | {"canRemove": True})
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
            if row in given and found.get(at) != given[row]:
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
