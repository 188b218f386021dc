"""The view of a project's rules and inflection classes, with their words and a word's lattice."""

import os
from pathlib import Path

import pandas as pd

from hardattn.analysis.checks import require_edit_model, require_instance
from hardattn.analysis.grammar.export import write_sketch
from hardattn.analysis.grammar.sketch import UNDECIDED, NoStemsError, Sketch
from hardattn.analysis.grammar.words import Word
from hardattn.analysis.live_project import LiveProject
from hardattn.analysis.teaching import check_links
from hardattn.dataset import content_hash, linked_rows
from hardattn.errors import DataError
from hardattn.views.explorer import Explorer
from hardattn.views.trace import Trace
from hardattn.views.tracers import ModelTracer, PairInput, Tracer
from hardattn.views.widgets import ProjectView, ScriptWidget, Still

_PAGE, _MOST_ROWS, _ROWS_IN_STILL = 30, 300, 15


class RuleBrowser(ProjectView):
    """The widget that `browse_rules` returns."""

    def __init__(self, project: LiveProject) -> None:
        self._project, self._read = project, ("", project.model)
        self._sketch: Sketch | None = None
        self._explorer: Explorer | None = None
        self._panel = ScriptWidget("rules", self._obey, page=None, status={})
        self._tab, self._cell, self._search, self._length = "Rules", "", "", _PAGE
        self._opened: str | None = None  # The rule or the class whose words are listed.
        self._word: int | None = None  # The word whose lattice is shown.
        super().__init__(self._panel)
        self._follow_project()
        project.watch(id(self), self._follow_project)

    def write(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> list[Path]:
        """Write grammar.xlsx and grammar.tex as `write_grammar` does, if there are any rules."""
        paths = [Path(folder, name) for name in ("grammar.xlsx", "grammar.tex") if self._sketch]
        return [write_sketch(self._current, path, overwrite=overwrite) for path in paths]

    @property
    def _current(self) -> Sketch:
        assert self._sketch is not None
        return self._sketch

    def _follow_project(self) -> None:
        """Read the rules again if the rows or the model have changed."""
        rows, model = self._project.rows, self._project.model
        if self._read == (content_hash(rows), model):
            return
        if model is not self._read[1]:
            self._explorer, self.children = None, [self._panel]
        self._read, self._word = (content_hash(rows), model), None
        self._panel.status = {"text": "Reading the rules…"}
        try:
            self._sketch, self._panel.status = Sketch(model, rows), {}
        except NoStemsError as error:
            self._sketch, self._panel.status = None, {"text": str(error)}
        self._draw()

    def _on_tab(self, name: str) -> None:
        self._tab = name
        self._on_open(None)

    def _on_cell(self, cell: str) -> None:
        self._cell = cell
        self._on_open(None)

    def _on_open(self, name: str | None) -> None:
        self._opened, self._search, self._length = name, "", _PAGE

    def _on_search(self, text: str) -> None:
        self._search, self._length = text.strip().casefold(), _PAGE

    def _on_more(self) -> None:
        self._length += 4 * _PAGE

    def _on_word(self, at: int) -> None:
        sketch, word = self._current, self._current.words[at]
        if self._explorer is None:
            tracers: dict[str, Tracer] = {"model": ModelTracer(sketch.model)}
            self._explorer = Explorer(tracers, PairInput.of_row(sketch.aligned, word.row))
            self.children = [self._panel, self._explorer]
        links = linked_rows(sketch.aligned).get(word.row, []) if word.is_given else None
        self._explorer._open_row(sketch.aligned, word.row, links)
        self._word = at

    def _on_keep(self) -> str:
        assert self._explorer is not None
        _, _, tags, lattice, _ = self._explorer.pair
        if list(lattice.target) not in self._project.forms(lattice.source, tags):
            raise DataError("Your data lacks this form. To add or change a form, use notebook 11.")
        check_links(self._current.model, self._explorer._as_row())
        self._project.keep(self._explorer._as_row())
        self._project.refresh()
        return f"Kept in {self._project.corrections.path.name}. The rules follow your alignment."

    def _draw(self) -> None:
        if (sketch := self._sketch) is None:
            self._panel.page = None
            return
        if self._cell not in sketch.cells:  # Open a cell in which something happens.
            self._cell = next((r.tags for r in sketch.rules if r.share < 0.9), sketch.cells[0])
        page = self._rules(sketch) if self._tab == "Rules" else self._classes(sketch)
        if self._search:
            found = [lemma for lemma in sketch.words_of if self._search in lemma.casefold()]
            page["lists"] = [self._lemmas("Found", sorted(found, key=len))]
            page |= {"opened": None, "paradigm": []}
        page |= {"rows": page["rows"][:_MOST_ROWS], "total": len(page["rows"]), "word": self._word}
        self._panel.page = page | {"tab": self._tab, "canKeep": self._explorer is not None}

    def _rules(self, sketch: Sketch) -> Trace:
        rules = [rule for rule in sketch.rules if rule.tags == self._cell]
        opened = next((rule for rule in rules if rule.name == self._opened), rules[0])
        lists = []
        for title, words in (("Words", opened.words), ("Exceptions", opened.exceptions)):
            shown = words[: self._length]
            lines = [self._line(w.lemma_text, [w], sketch.alphabet.name(w.rule)) for w in shown]
            lists += [{"title": title, "total": len(words), "lines": lines}] * bool(words)
        rows = [[rule.name, rule.where, len(rule.words), rule.share] for rule in rules]
        cells = {"cells": sketch.cells, "cell": self._cell}
        return cells | {"rows": rows, "opened": opened.name, "paradigm": [], "lists": lists}

    def _classes(self, sketch: Sketch) -> Trace:
        members = {each.name: each.lemmas for each in sketch.classes}
        if undecided := [lemma for lemma, own in sketch.memberships.items() if not own.number]:
            members = {UNDECIDED: undecided} | members
        opened = self._opened if self._opened in members else sketch.classes[0].name
        about, paradigm = {UNDECIDED: "Their known forms allow several classes."}, []
        for each in sketch.classes:
            about[each.name] = " | ".join(list(dict.fromkeys(each.rules.values()))[:4])
            if each.name == opened:
                paradigm = [[cell, rule, each.paradigm[cell]] for cell, rule in each.rules.items()]
        total = len(sketch.words_of)
        rows = [[name, about[name], len(own), len(own) / total] for name, own in members.items()]
        lists = [self._lemmas("Lemmas", members[opened])]
        return {"cells": [], "rows": rows, "opened": opened, "paradigm": paradigm, "lists": lists}

    def _lemmas(self, title: str, lemmas: list[str]) -> Trace:
        sketch, lines = self._current, []
        for lemma in lemmas[: self._length]:
            own = sketch.class_name(lemma)
            note = f"one of {sketch.allowed(lemma)}" if own == UNDECIDED else own
            lines.append(self._line(lemma, sketch.words_of[lemma], note))
        return {"title": title, "total": len(lemmas), "lines": lines}

    def _line(self, lemma: str, words: list[Word], note: str) -> Trace:
        sketch = self._current
        forms = [[sketch.words.index(word), sketch.cut(word), word.cell] for word in words]
        return {"lemma": lemma, "forms": forms, "note": note}

    def _still(self) -> Still:
        if (sketch := self._sketch) is None:
            return Still(self._panel.status["text"])
        rows = [(c.name, len(c.lemmas), c.description) for c in sketch.classes[:_ROWS_IN_STILL]]
        table = pd.DataFrame(rows, columns=["class", "lemmas", "rules"])
        return Still(f"The commonest classes of {len(sketch.words_of):,} lemmas", table=table)


def browse_rules(project: LiveProject) -> RuleBrowser:
    """Show a project's rules and inflection classes, which follow its corrections.

    A click on a rule or a class lists its words, and a click on a word opens its lattice.

    Args:
        project: The result of `open_project`.

    Returns:
        The widget. Its method `write(folder)` exports what it shows.

    Raises:
        DataError: The project's model has no alignments.
    """
    require_instance("project", project, LiveProject, "the result of open_project")
    require_edit_model(project.model, "browse_rules")
    return RuleBrowser(project)
