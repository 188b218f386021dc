"""The form in which a user gives a model a file or some words, and downloads its answers."""

from pathlib import Path
from typing import Any

from hardattn.analysis.answering import Model, options_for, training_of
from hardattn.analysis.predictions import Input, predict_reading
from hardattn.data.formats import sheet_names
from hardattn.data.options import CONTROLS
from hardattn.views.data_forms import FileControl, Form, Upload, as_html, labelled_menu
from hardattn.views.downloads import downloads_output

_ROWS_SHOWN = 10


class Questions(Form):
    """Answer a file as soon as it is chosen, and typed words at the press of a button."""

    def __init__(self, model: Model, output_dir: str | Path, n_best: int) -> None:
        super().__init__("you give the model a file or some words")
        self.model, self.output_dir, self.n_best = model, output_dir, n_best
        self.file = FileControl(self, self._open)
        self.sheet = labelled_menu("sheet", lambda name: self._answer_file() if name else None)
        self.sheet.layout.display = "none"
        hint = "a word to a line" + ", followed by its tags" * bool(training_of(model).tags)
        typed = Upload(self, lambda _, words: self._answer("", words.decode(), {}), hint)
        self.children = [self.file, self.sheet, typed, self.messages, self.results]

    def _open(self, path: Path) -> None:
        sheets = []
        with self.reporting():
            sheets = sheet_names(path)
        self.sheet.options = [("detect", ""), *((name, name) for name in sheets)]
        self.sheet.value = ""
        self.sheet.layout.display = None if len(sheets) > 1 else "none"
        self._answer_file()

    def _answer_file(self) -> None:
        self._answer(self.file.files.value, "", {"sheet": self.sheet.value or None})

    def _answer(self, file: str | Path, words: str, given: dict[str, Any]) -> None:
        self.show_results()
        self.say("The model is answering …")
        with self.reporting():
            if not (asked := Input(file, words)).name:
                raise ValueError("Type some words first, or choose a file.")
            options = options_for(self.model, given, CONTROLS)
            reading = asked.read(self.model, options)
            predictions = predict_reading(self.model, reading, self.n_best, asked.name, asked.paths)
            table = predictions.table().head(_ROWS_SHOWN).to_html(float_format="{:.3f}".format)
            links = downloads_output(predictions.write(self.output_dir))
            count = f"{len(predictions):,} answer(s) for {predictions.description}"
            self.show_results({"text/plain": count}, {"text/html": as_html(table)}, links)


def ask(model: Model, output_dir: str | Path = "results", *, n_best: int = 3) -> Questions:
    """Return the form in which a user gives a model a file or some words.

    Args:
        model: A trained model or ensemble.
        output_dir: The answers are written to predictions/ in this folder.
        n_best: How many answers to rank for each word.

    Returns:
        The form, which shows the first answers and links that download all of them.
    """
    return Questions(model, output_dir, n_best)
