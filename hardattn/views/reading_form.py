"""A form with a file, and with a control for each option by which that file can be read."""

from dataclasses import replace
from functools import partial
from html import escape
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, Literal

import ipywidgets as widgets

from hardattn.data import choices
from hardattn.data.formats import open_table, sheet_names
from hardattn.data.headings import header_rows, joined_headings, top_rows
from hardattn.data.options import CONTROLS, MORE_OPTIONS, ReadOptions
from hardattn.data.reader import read_table
from hardattn.data.reading import Reading
from hardattn.data.table import Table, cell_at
from hardattn.data.training_file import TrainingFile
from hardattn.data.versions import keep_upload
from hardattn.data.word_lists import WordList
from hardattn.dataset import column_letters
from hardattn.errors import DataError
from hardattn.views.forms import Form, Menu, Upload, row_of_controls
from hardattn.views.messages import note, without_math

_SUFFIXES = (".xlsx", ".csv", ".tsv", ".txt", ".dict", ".conllu", ".jsonl", ".qlc", ".zip")
_ROLES = [("source", "source"), ("target", "target"), ("tags", "features"), ("leave out", "")]
_SEPARATORS = {"characters": "", "between spaces": " "} | {f"between {m}": m for m in ".-|+"}
_ENCODINGS = "utf-8 utf-16 cp1252 cp1250 cp1251 cp1253 cp1254 cp1257 mac-roman shift_jis gb18030"
# Each menu sets one option of `read_dataset`, and maps its labels to that option's values.
_MENUS: dict[str, dict[str, Any]] = {
    "sheet": {},
    "header_rows": {},
    "source_sep": _SEPARATORS,
    "target_sep": _SEPARATORS,
    "layout": {
        "a row for each pair": "long",
        "a paradigm sheet": "wide",
        "a pronouncing dictionary": "cmudict",
        "a word list": "words",
        "aligned rows": "aligned",
        "CoNLL-U": "conllu",
    },
    "delimiter": {"tab": "\t", "comma": ",", "semicolon": ";", "bar": "|", "space": " "},
    "encoding": {name: name for name in _ENCODINGS.split()},
    "normalize": {"NFC": "NFC", "NFD": "NFD", "NFKC": "NFKC", "NFKD": "NFKD", "no": None},
}
# These options decide what the rows and columns are, so choosing one resets the options listed.
_RESETS = {"sheet": ["columns", "header_rows", "languages"], "columns": ["languages"]}
_RESETS |= {name: ["columns"] for name in ("layout", "delimiter", "languages")}
_COLUMNS_SHOWN = 200


class ReadingForm(Form):
    """Choose a file, and correct how it is read. Every advice of the reader can be followed here.

    Args:
        stands_for: What the user does in the form.
        training: What a model remembers of its training file, if the file is for that model.
    """

    def __init__(self, stands_for: str, training: TrainingFile) -> None:
        super().__init__(stands_for)
        self.path, self.training = Path(), training
        self.chosen: dict[str, Any] = {}  # The options that are not left to detection.
        self.files = Menu("file", self.open_file)
        self.file = row_of_controls(self.files, Upload(self, self._keep))
        labels = {name: name.replace("_sep", " symbols").replace("_", " ") for name in _MENUS}
        self.menus = {name: Menu(labels[name], partial(self._choose, name)) for name in _MENUS}
        self.languages = [Menu(f"{side} language", self._pair) for side in ("source", "target")]
        self.columns = widgets.HBox(layout={"overflow": "auto hidden"})
        usual = row_of_controls(*(self.menus[name] for name in _MENUS if name not in MORE_OPTIONS))
        rare = row_of_controls(*(self.menus[name] for name in MORE_OPTIONS))
        folded = widgets.Accordion([rare], titles=["More options"])
        details = row_of_controls(*self.languages), usual, folded, self.columns
        self.details = widgets.VBox(details, layout={"display": "none"})
        self.open_file("")

    def open_file(self, path: Path | Literal[""]) -> None:
        """List the files beside the notebook, and show this one as last saved or as detected."""
        folders = choices.FOLDER, Path()
        found = (file for folder in folders for file in sorted(folder.glob("[!.~]*")))
        files = {str(file): file for file in found if file.suffix.lower() in _SUFFIXES}
        files |= {str(path): path} if path else {}
        self.files.offer([("choose a file, or upload one", ""), *files.items()], path)
        if path:
            self.say(f"Reading {path.name} …")
            saved = choices.readable_choices().values()
            own = (options for file, options in saved if file.resolve() == path.resolve())
            self.path, self.chosen = path, next(own, {})
            self._draw()

    def _keep(self, name: str, content: bytes) -> None:
        saved = None
        with self.reporting():
            saved = keep_upload(name, content)
        if saved:
            self.open_file(saved.path)
            if saved.note:
                self.messages.value = note(saved.note) + self.messages.value

    def _without(self, *names: str) -> dict[str, Any]:
        return {name: value for name, value in self.chosen.items() if name not in names}

    def _choose(self, name: str, choice: dict[str, Any]) -> None:
        """Take an option's new value, which is {name: value}, or {} for detection."""
        self.chosen = self._without(name, *_RESETS.get(name, [])) | choice
        self._draw()

    def _pair(self, _: str) -> None:
        """Take the two menus of languages. A word list is read once both have a language."""
        if all(names := [menu.value for menu in self.languages]):
            self._choose("languages", {"languages": names})
        else:
            self.chosen = self._without("languages")
            self._draw(names)

    def _set_role(self, position: int, change: Any) -> None:
        if change.new == "source" and "source" in self._roles:
            self._roles[self._roles.index("source")] = self._roles[position]  # The two swap roles.
        self._roles[position] = change.new or None
        self._choose("columns", {"columns": self._roles})

    def use(self, reading: Reading | None) -> None:
        """Take the file as it is now read, or None while it is being read or cannot be."""
        raise NotImplementedError

    def options(self, chosen: dict[str, Any]) -> ReadOptions:
        """Return what the user has chosen, as options."""
        return ReadOptions.from_dict(chosen, CONTROLS)

    def _draw(self, picked: list[str] | None = None) -> None:
        reading, table, header, sheets, word_list = None, None, [], [], None
        self.use(None)
        with self.reporting():
            sheets, training = sheet_names(self.path), self.training
            # These two are left out at first, so that the table is shown even if they are wrong.
            later = {k: v for k, v in self.chosen.items() if k in ("columns", "languages")}
            options = self.options(self._without(*later))
            table = open_table(self.path, options, training)
            word_list = WordList(table)
            # If the table cannot be read, the columns still need their headings.
            header = header_rows(table.with_rows(table.format, top_rows(table.rows).items()))
            if "source" not in self.chosen.get("columns", ["source"]):
                raise DataError("One column must be the source: choose it above.")
            reading = read_table(replace(table, options=replace(table.options, **later)))
            header = reading.schema.header
            self.use(reading)
        self._draw_menus(table, reading, sheets)
        languages = word_list.languages if word_list and word_list.may_be_meant else []
        paired = picked or self.chosen.get("languages") or (reading and reading.schema.languages)
        for menu, name in zip(self.languages, paired or ["", ""], strict=True):
            menu.offer(list(dict.fromkeys(["", *languages, name])), name, is_shown=bool(languages))
        # The columns of a long word list have no roles to choose.
        table = None if word_list and word_list.is_long and word_list.is_meant else table
        self._draw_columns(table, reading.schema.roles if reading else {}, header)
        self.details.layout.display = None

    def _draw_menus(self, table: Table | None, reading: Reading | None, sheets: list[str]) -> None:
        numbers = list(top_rows(table.rows)) if table and not table.headed else []
        headers: dict[str, list[int]] = {"none": []} | {f"row {n}": [n] for n in numbers}
        headers |= {f"rows {a} and {b}": [a, b] for a, b in pairwise(numbers)}
        menus = dict(_MENUS, sheet={name: name for name in sheets}, header_rows=headers)
        found: dict[str, Any] = {"sheet": table and table.sheet}
        if reading:
            found |= reading.notation._asdict() | {"header_rows": reading.schema.header}
        for name, menu in self.menus.items():
            # A menu takes None for "nothing is selected", so each value is wrapped in a dict.
            entries = [(label, {name: value}) for label, value in menus[name].items()]
            choice = {name: self.chosen[name]} if name in self.chosen else {}
            if choice and all(each != choice for _, each in entries):
                entries.append((str(choice[name]), choice))
            detected = [label for label, each in entries if each.items() <= found.items()]
            if found.get("sounds") and detected == ["characters"]:
                detected = ["the sounds of IPA"]
            first = f"detected: {detected[0]}" if detected and not choice else "detect"
            menu.offer([(first, {}), *entries], choice, is_shown=name != "sheet" or bool(sheets))

    def _draw_columns(self, table: Table | None, found: dict[int, Any], header: list[int]) -> None:
        """Show each column's role, as chosen or else as `found`, above its first cells."""
        for box in self.columns.children:
            for widget in (*box.children, box):
                widget.close()
        if table is None:
            self.columns.children = []
            return
        roles: Any = self.chosen.get("columns")
        fits = isinstance(roles, list) and len(roles) == table.width
        self._roles: list[Any] = [*roles] if fits else [found.get(at) for at in range(table.width)]
        headings = joined_headings([table.rows[number] for number in header])
        below = (row for number, row in table.rows.items() if not header or number > header[-1])
        rows, boxes = list(islice(below, 3)), []
        for at, role in enumerate(self._roles[:_COLUMNS_SHOWN]):
            label = f"column {column_letters(at)}"
            menu = widgets.Dropdown(options=_ROLES, value=role or "", tooltip=label)
            menu.layout.width = "8.5em"
            menu.observe(partial(self._set_role, at), "value")
            cells = [escape(cell_at(row, at)[:30]) or "&nbsp;" for row in (headings, *rows)]
            text = "<br>".join([f"<b>{cells[0] if headings else label}</b>", *cells[1:]])
            style = "white-space: nowrap; line-height: 1.5; overflow: hidden; width: 8.5em"
            sample = widgets.HTML(without_math(f'<div style="{style}">{text}</div>'))
            boxes.append(widgets.VBox([menu, sample], layout={"flex": "none"}))
        self.columns.children = boxes
