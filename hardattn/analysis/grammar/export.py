"""Write a grammar sketch as a workbook or as LaTeX. A user's text stays text in both."""

import io
import os
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

from openpyxl import Workbook
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from hardattn.analysis.grammar.sketch import UNDECIDED, Sketch
from hardattn.data.outputs import Output
from hardattn.dataset import RawDataset
from hardattn.errors import DataError
from hardattn.transducer import Transducer

_CONTROL = re.compile("[\x00-\x1f\x7f\ufffe\uffff]")
_WIDEST_COLUMN = 50
_CLASSES_PER_TABLE = 2
_ALWAYS_SHOWN = 12  # Beyond this many, a rule or a class with a single word is only listed.
_ESCAPES = str.maketrans(
    {mark: f"\\{mark}" for mark in "#$%&_{}"}
    | {mark: f"{{{mark}}}" for mark in "[]*"}  # After \\, these would be its arguments.
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\textquotedbl{}"}
    | {"→": r"$\to$", "∅": r"$\emptyset$", "…": r"\ldots{}"}
)
_PREAMBLE = r"""% Compile with lualatex or xelatex. The tables need array, booktabs and longtable.
\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{array,booktabs,longtable,fontspec}
% For IPA or another script, name a font that has it: \setmainfont{Charis SIL}
\tracinglostchars=3 % A letter that the font lacks is an error, rather than a silent gap.
\begin{document}
"""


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
    book, content = Workbook(), io.BytesIO()
    book.remove(book.worksheets[0])
    tables = {
        "rules": sketch.rules_table().round({"share": 4}),
        "classes": sketch.classes_table(),
        "lemmas": sketch.lemmas_table().drop(columns="rules"),
        "forms": sketch.forms_table(),
    }
    for title, table in tables.items():
        sheet = book.create_sheet(title)
        rows = [tuple(table.columns), *table.itertuples(index=False)]
        for column, values in enumerate(zip(*rows, strict=True), 1):
            for row, value in enumerate(values, 1):
                if isinstance(value, str):  # Otherwise openpyxl takes =x for a formula.
                    sheet.cell(row, column, _CONTROL.sub(" ", value)).data_type = "s"
                else:
                    sheet.cell(row, column, value)
            sheet.cell(1, column).font = Font(bold=True)
            width = min(_WIDEST_COLUMN, 3 + max(len(str(value)) for value in values))
            sheet.column_dimensions[get_column_letter(column)].width = width
        sheet.freeze_panes = "B2"
    book.save(content)
    return content.getvalue()


def _document(sketch: Sketch) -> bytes:
    lines = [_PREAMBLE, *_class_tables(sketch), *_rule_tables(sketch), r"\end{document}", ""]
    return "\n".join(lines).encode()


def _class_tables(sketch: Sketch) -> Iterator[str]:
    classes, lemmas = sketch.classes, len(sketch.memberships)
    shown = [c for at, c in enumerate(classes) if len(c.lemmas) > 1 or at < _ALWAYS_SHOWN]
    undecided = lemmas - sum(len(each.lemmas) for each in classes)
    yield r"\section*{Inflection classes}"
    yield (
        f"Of {lemmas:,} lemmas, {undecided:,} have too few known forms and are {UNDECIDED}. "
        "A form with * is not in the data, but made by the rule of its class.\n"
    )
    for start in range(0, len(shown), _CLASSES_PER_TABLE):
        own = shown[start : start + _CLASSES_PER_TABLE]
        rows, heading = [], ["class"]
        for each in own:
            heading += _tex(each.name), f"{len(each.lemmas):,} of the lemmas"
        for cell in sketch.cells:
            row = [_tex(cell)]
            for _, _, rules, paradigm in own:
                row += rf"\textit{{{_tex(paradigm.get(cell, ''))}}}", _tex(rules.get(cell, ""))
            rows += [row] * any(cell in each.rules for each in own)
        yield from _table([0.15, *[0.16, 0.21] * len(own)], heading, rows)
    if rest := [each.lemmas[0] for each in classes[len(shown) :]]:
        yield f"Each of these is a class of its own: {_tex(', '.join(rest))}.\n"


def _rule_tables(sketch: Sketch) -> Iterator[str]:
    yield r"\section*{Rules}"
    for cell, own in groupby(sketch.rules, lambda rule: rule.tags):
        rows, lone = [], []
        for at, rule in enumerate(own):
            if len(rule.words) == 1 and at >= _ALWAYS_SHOWN:
                lone += rule.words
                continue
            count = f"{len(rule.words):,} ({rule.share:.0%})"
            words = sketch.pairs(rule.words[:2]), sketch.pairs(rule.exceptions, 2)
            rows.append(list(map(_tex, (rule.name, rule.where, count, *words))))
        yield rf"\subsection*{{{_tex(cell)}}}"
        heading = "rule", "where", "forms", "examples", "exceptions"
        yield from _table([0.13, 0.17, 0.1, 0.24, 0.24], heading, rows)
        if lone:
            yield f"Each of these has a rule of its own: {_tex(sketch.pairs(lone, len(lone)))}.\n"


def _table(widths: list[float], heading: Iterable[str], rows: list[list[str]]) -> Iterator[str]:
    columns = "".join(rf">{{\raggedright\arraybackslash}}p{{{w}\linewidth}}" for w in widths)
    yield rf"\begin{{longtable}}[l]{{@{{}}{columns}@{{}}}}"
    yield rf"\toprule {' & '.join(heading)} \\ \midrule \endhead \bottomrule \endfoot"
    yield from (rf"{' & '.join(row)} \\" for row in rows)
    yield "\\end{longtable}\n"


def _tex(text: str) -> str:
    # Tags are joined without spaces, so a long bundle needs places at which to break.
    return _CONTROL.sub(" ", text).translate(_ESCAPES).replace(";", r";\allowbreak{}")
