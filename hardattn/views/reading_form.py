"""A form with a file, and with a control for each option by which that file can be read."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from html import escape
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from hardattn.data import choices
from hardattn.data.formats import open_table, sheet_names
from hardattn.data.headings import header_rows, joined_headings, top_rows
from hardattn.data.options import CONTROLS, MORE_OPTIONS, ReadOptions
from hardattn.data.reader import read_table
from hardattn.data.reading import Reading
from hardattn.data.table import Table, cell_at
from hardattn.data.training_file import TrainingFile
from hardattn.data.word_lists import WordList
from hardattn.dataset import column_letters
from hardattn.errors import DataError
from hardattn.views.data_forms import FileControl, Form, as_html, labelled_menu

_ROLES = [("source", "source"), ("target", "target"), ("tags", "features"), ("leave out", "")]
_SEPARATORS = {"characters": "", "between spaces": " "} | {f"between {m}": m for m in ".-|+"}
_ENCODINGS = "utf-8 utf-16 cp1252 cp1250 cp1251 cp1253 cp1254 cp1257 mac-roman shift_jis gb18030"
# Each menu sets one option of `read_dataset`, and maps its labels to that option's values.
_MENUS: dict[str, Mapping[str, Any]] = {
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
# These options decide what the rows and columns are, so changing one resets the options listed.
_RESETS = {
    "sheet": ["columns", "header_rows", "languages"],
    "layout": ["columns"],
    "delimiter": ["columns"],
}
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
        self._roles: list[Any] = []
        self._drawing = False
        self.file = FileControl(self, self._open)
        self.menus = {name: self._menu(name) for name in _MENUS}
        self.languages = [
            labelled_menu(f"{side} language", self._set_languages) for side in ("source", "target")
        ]
        self._language_row = widgets.HBox(self.languages, layout={"flex_flow": "row wrap"})
        self.columns = widgets.HBox(layout={"overflow": "auto hidden"})
        usual, rare = (
            widgets.HBox([self.menus[name] for name in names], layout={"flex_flow": "row wrap"})
            for names in ([name for name in _MENUS if name not in MORE_OPTIONS], MORE_OPTIONS)
        )
        details = [
            self._language_row,
            usual,
            widgets.Accordion([rare], titles=["More options"]),
            self.columns,
        ]
        self.details = widgets.VBox(details, layout={"display": "none"})

    def _menu(self, name: str) -> widgets.Dropdown:
        label = name.replace("_sep", " symbols").replace("_", " ")
        return labelled_menu(label, partial(self._change, name))

    def _open(self, path: Path) -> None:
        """Show a file as it was last saved, or else as it is detected."""
        saved = choices.readable_choices().values()
        own = (options for file, options in saved if file.resolve() == path.resolve())
        self.path, self.chosen = path, next(own, {})
        self._draw()

    def _change(self, name: str, choice: dict[str, Any]) -> None:
        """Take a menu's new value, which is {name: value}, or {} for detection."""
        if not self._drawing:
            reset = [name, *_RESETS.get(name, [])]
            self.chosen = {k: v for k, v in self.chosen.items() if k not in reset} | choice
            self._draw()

    def _set_languages(self, _: str) -> None:
        """Take the two menus of languages. A word list is read once both have a language."""
        if not self._drawing:
            names = [menu.value for menu in self.languages]
            self.chosen = {k: v for k, v in self.chosen.items() if k != "languages"}
            if all(names):
                self.chosen = {k: v for k, v in self.chosen.items() if k != "columns"}
                self.chosen["languages"] = names
            self._draw(names)

    def _set_role(self, position: int, role: str) -> None:
        self.chosen = {k: v for k, v in self.chosen.items() if k != "languages"}
        roles = self.chosen["columns"] = list(self._roles)
        if role == "source" and role in roles:  # The former source takes this column's role.
            roles[roles.index(role)] = roles[position]
        roles[position] = role or None
        self._draw()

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
            later = {k: v for k, v in self.chosen.items() if k in ("columns", "languages")}
            options = self.options({k: v for k, v in self.chosen.items() if k not in later})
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
        paired = reading.schema.languages if reading else ()
        self._draw_languages(word_list, picked or self.chosen.get("languages") or paired)
        # The columns of a long word list have no roles to choose.
        table = None if word_list and word_list.is_long and word_list.is_meant else table
        self._draw_columns(table, reading.schema.roles if reading else {}, header)
        self.details.layout.display = None

    def _draw_menus(self, table: Table | None, reading: Reading | None, sheets: list[str]) -> None:
        numbers = list(top_rows(table.rows)) if table and not table.headed else []
        headers: dict[str, list[int]] = {"none": []} | {f"row {n}": [n] for n in numbers}
        headers |= {f"rows {a} and {b}": [a, b] for a, b in pairwise(numbers)}
        menus = _MENUS.copy()
        menus.update(sheet={name: name for name in sheets}, header_rows=headers)
        found: dict[str, Any] = {"sheet": table and table.sheet}
        if reading:
            found |= reading.layout._asdict() | {"header_rows": reading.schema.header}
        self._drawing = True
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
            menu.options = [(first, {}), *entries]
            menu.value = choice
        self._drawing = False
        self.menus["sheet"].layout.display = None if sheets else "none"

    def _draw_languages(self, word_list: WordList | None, chosen: Sequence[str]) -> None:
        names = word_list.languages if word_list and word_list.may_be_meant else []
        self._drawing = True
        for menu, name in zip(self.languages, chosen or ["", ""], strict=True):
            menu.options = list(dict.fromkeys(["", *names, name]))
            menu.value = name
        self._drawing = False
        self._language_row.layout.display = None if names else "none"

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
        self._roles = roles if fits else [found.get(at) for at in range(table.width)]
        headings = joined_headings([table.rows[number] for number in header])
        below = (row for number, row in table.rows.items() if not header or number > header[-1])
        rows, boxes = list(islice(below, 3)), []
        for at, role in enumerate(self._roles[:_COLUMNS_SHOWN]):
            label = f"column {column_letters(at)}"
            menu = widgets.Dropdown(
                options=_ROLES, value=role or "", tooltip=label, layout={"width": "8.5em"}
            )
            menu.observe(lambda change, at=at: self._set_role(at, change.new), "value")
            cells = [escape(cell_at(row, at)[:30]) or "&nbsp;" for row in (headings, *rows)]
            text = "<br>".join([f"<b>{cells[0] if headings else label}</b>", *cells[1:]])
            style = "white-space: nowrap; line-height: 1.5; overflow: hidden; width: 8.5em"
            sample = widgets.HTML(as_html(f'<div style="{style}">{text}</div>'))
            boxes.append(widgets.VBox([menu, sample], layout={"flex": "none"}))
        self.columns.children = boxes
