"""The form in which a user gives a model a file or some words, and downloads its answers."""

from pathlib import Path
from typing import Any

import ipywidgets as widgets
from IPython.display import display
from IPython.utils.capture import capture_output

from hardattn.analysis.answering import Model, options_for, training_of
from hardattn.analysis.predictions import Input, predict_reading
from hardattn.data.formats import sheet_names
from hardattn.data.options import CONTROLS
from hardattn.views.data_forms import LABELLED, FileControl, Form, Upload, as_html, note
from hardattn.views.downloads import show_downloads

_ROWS_SHOWN = 10


class Questions(Form):
    """Answer a file as soon as it is chosen, and typed words at the press of a button."""

    def __init__(self, model: Model, output_dir: str | Path, n_best: int) -> None:
        super().__init__("you give the model a file or some words")
        self.model, self.output_dir, self.n_best = model, output_dir, n_best
        self.file = FileControl(self, self._open)
        self.sheet = widgets.Dropdown(description="sheet", **LABELLED)
        self.sheet.layout.display = "none"
        self.sheet.observe(lambda change: self._answer_file() if change.new else None, "value")
        hint = "a word to a line" + ", followed by its tags" * bool(training_of(model).tags)
        typed = Upload(self, lambda _, words: self._answer("", words.decode(), {}), hint)
        self.answers = widgets.Output()
        self.children = [self.file, self.sheet, typed, self.messages, self.answers]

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
        self.answers.outputs = ()
        self.messages.value = note("The model is answering …", "success")
        with self.reporting():
            if not (asked := Input(file, words)).name:
                raise ValueError("Type some words first, or choose a file.")
            options = options_for(self.model, given, CONTROLS)
            reading = asked.read(self.model, options)
            predictions = predict_reading(self.model, reading, self.n_best, asked.name, asked.paths)
            table = predictions.table().head(_ROWS_SHOWN).to_html(float_format="{:.3f}".format)
            files = predictions.write(self.output_dir)
            # Inside `with self.answers`, the browser would send everything back in one message.
            # Links that hold their files can make that too large for Jupyter's server.
            with capture_output(stdout=False, stderr=False) as captured:
                count = f"{len(predictions):,} answer(s) for {predictions.description}"
                display({"text/plain": count}, raw=True)
                display({"text/html": as_html(table)}, raw=True)
                show_downloads(files)
            self.answers.outputs = tuple(
                {"output_type": "display_data", "data": shown.data, "metadata": {}}
                for shown in captured.outputs
            )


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
