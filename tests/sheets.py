"""Small tables, and the files that programs save them as."""

import csv
import io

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
