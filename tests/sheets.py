"""Small tables, and the files that programs save them as."""

import csv
import io
import warnings

import openpyxl

from hardattn import RawDataset

HEADER = ["lemma", "form", "tags"]
ROWS = [
    ["Maus", "Mäuse", "N;PL"],
    ["sagen", "habe gesagt", "V;PRF"],
    ["Fuß", "Füßen", "N;DAT(3,PL)"],
]
ROWS_READ = RawDataset(
    [list(row[0]) for row in ROWS],
    [list(row[1]) for row in ROWS],
    [row[2].split(";") for row in ROWS],
)
PARADIGMS = [["lemma", "N;SG", "N;PL"], ["bad", "bad", ""], ["lok", "", "loker"], ["dol", "", ""]]


def tsv(rows):
    return "".join("\t".join(row) + "\n" for row in rows)


def as_csv(rows, delimiter=",", **how):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, **how).writerows(rows)
    return text.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append([None if cell == "" else cell for cell in row])
    return book


def save(path, content):
    if isinstance(content, openpyxl.Workbook):
        content.save(path)
    else:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def lines(path):
    return [line.split("\t") for line in path.read_bytes().decode().split("\n")[:-1]]


def lines_of(data):
    """Each row as text, with a dot between target symbols that are not single characters."""
    spaced = data.notation.target_sep == " "
    columns = [["".join(row) for row in data.sources]]
    columns += [[("." * spaced).join(row) for row in data.targets]] if data.targets else []
    columns += [["+".join(row) for row in data.features]] if data.features else []
    return [" ".join(row) for row in zip(*columns, strict=True)]


def said(call):
    """The result of a call, and its warnings and error as one text."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result, error = call(), []
        except ValueError as refusal:
            result, error = None, [refusal]
    return result, "\n".join(map(str, [*(warning.message for warning in caught), *error]))
