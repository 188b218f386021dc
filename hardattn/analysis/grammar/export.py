"""Write a grammar sketch as a workbook or as LaTeX. A user's text stays text in both."""

import os
import re
from collections.abc import Callable, Iterable
from itertools import groupby
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader

from hardattn.analysis.grammar.sketch import Sketch, pairs
from hardattn.data.outputs import Output
from hardattn.data.xlsx_editor import WorkbookEditor
from hardattn.dataset import RawDataset
from hardattn.errors import DataError
from hardattn.transducer import Transducer

_CONTROL = re.compile("[\x00-\x1f\x7f\ufffe\uffff]")
_ALWAYS_SHOWN = 12  # Beyond this many, a rule or a class with a single word is only listed.
_ESCAPES = str.maketrans(
    {mark: f"\\{mark}" for mark in "#$%&_{}"}
    | {mark: f"{{{mark}}}" for mark in "[]*"}  # After \\, these would be its arguments.
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\textquotedbl{}"}
    | {"→": r"$\to$", "∅": r"$\emptyset$", "…": r"\ldots{}"}
)


def write_grammar(
    model: Transducer, data: RawDataset, path: str | os.PathLike[str], *, overwrite: bool = False
) -> Path:
    """Write the rules and the inflection classes with their model paradigms.

    Args:
        model, data: As for `rules`.
        path: A name that ends in .tex for a LaTeX document, or in .xlsx for a workbook, which also
            has each lemma's class and each form's morphs.
        overwrite: Whether to replace a file that is not an unedited sketch.

    Returns:
        The file that was written.

    Raises:
        DataError: The name has another suffix, or as for `rules`.
        FileExistsError: The path holds a file of the user's.
    """
    return write_sketch(Sketch(model, data, "write_grammar"), Path(path), overwrite=overwrite)


def write_sketch(sketch: Sketch, path: Path, *, overwrite: bool) -> Path:
    """Do the work of `write_grammar` for a sketch that is already made."""
    if not (content := {".xlsx": _workbook, ".tex": _document}.get(path.suffix.lower())):
        raise DataError(f"Cannot write {path}: its name must end in .xlsx or .tex.")
    origin = sketch.aligned.origin
    inputs = [origin.path] if origin and origin.path else []
    output = Output(path.expanduser(), "grammar sketch", overwrite, inputs)
    output.write(content(sketch))
    return output.path


def _workbook(sketch: Sketch) -> bytes:
    tables = {
        "rules": sketch.rules_table().round({"share": 4}),
        "classes": sketch.classes_table(),
        "lemmas": sketch.lemmas_table().drop(columns="rules"),
        "forms": sketch.forms_table(),
    }
    book = WorkbookEditor.new("rules", [["tags"]], headed=True)  # The rules replace this sheet.
    for title, table in tables.items():
        book.add_sheet(title, [list(table.columns), *table.to_dict("split")["data"]], labelled=True)
    return book.saved(".xlsx")


def _document(sketch: Sketch) -> bytes:
    """Fill in sketch.tex.jinja, which lays out the tables."""
    classes, lone_classes = _shown_and_lone(sketch.classes, lambda each: each.lemmas)
    by_cell = groupby(sketch.rules, lambda rule: rule.tags)
    rules = {cell: _shown_and_lone(own, lambda rule: rule.words) for cell, own in by_cell}
    # LaTeX needs the braces, so the template has other marks. `_tex` escapes each of its values.
    marks, loader = (
        ("<%", "%>", "<<", ">>", "<#", "#>"),
        PackageLoader("hardattn.analysis", "grammar"),
    )
    jinja = Environment(*marks, trim_blocks=True, finalize=_tex, loader=loader)
    values = {"classes": classes, "lone_classes": lone_classes, "rules": rules, "pairs": pairs}
    return jinja.get_template("sketch.tex.jinja").render(values, sketch=sketch).encode()


def _shown_and_lone(groups: Iterable[Any], members: Callable[[Any], list]) -> tuple[list, list]:
    """Return the rules or classes that get a table, and the single members of the others."""
    shown, lone = [], []
    for rank, group in enumerate(groups):
        if rank < _ALWAYS_SHOWN or len(members(group)) > 1:
            shown.append(group)
        else:
            lone += members(group)
    return shown, lone


def _tex(value: object) -> str:
    text = f"{value:,}" if isinstance(value, int) else str(value)
    # Tags are joined without spaces, so a long bundle needs places at which to break.
    return _CONTROL.sub(" ", text).translate(_ESCAPES).replace(";", r";\allowbreak{}")
