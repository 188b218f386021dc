"""Time the refusal of input that is just past each limit, with memory capped at 4 GB (Linux)."""

import resource
import tempfile
import time
import zipfile
from collections.abc import Callable
from pathlib import Path

from openpyxl import Workbook

from hardattn import RawDataset, Transducer, make_settings, read_dataset
from hardattn.runs.sweeps.grid import read_grid
from hardattn.settings import limits


def cases(folder: Path) -> dict[str, Callable[[], object]]:
    """Write the oversized files, and return a call for each limit."""
    tags = [f"N;T{number}" for number in range(16_000)]
    texts = {
        "size.tsv": "cat\tcats\n" * (limits.MAX_FILE_BYTES // 9 + 1),
        "cell.tsv": "cat\t" + "s" * (limits.MAX_CELL_CHARACTERS + 1),
        "cells.tsv": "a\tb\n" * (limits.MAX_CELLS // 2 + 1),
        "runs.yaml": f"corpora: [cmudict]\nseeds: {list(range(limits.MAX_SWEEP_RUNS + 1))}",
    }
    for name, text in texts.items():
        (folder / name).write_text(text)
    book = Workbook()
    for row in (["lemma", *tags], *(["cat", "cats"] for _ in range(200))):
        book.worksheets[0].append(row)
    book.save(folder / "columns.xlsx")
    book.save(folder / "size.xlsx")
    with zipfile.ZipFile(folder / "size.xlsx", "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding", bytes(limits.MAX_FILE_BYTES))
    symbols = [[str(number)] for number in range(limits.MAX_ALPHABET + 1)]
    model = Transducer(make_settings(epochs=1, verbose=False)).fit(RawDataset([["a"]], [["b"]]))
    return {
        "text file": lambda: read_dataset(folder / "size.tsv"),
        "workbook": lambda: read_dataset(folder / "size.xlsx"),
        "cell": lambda: read_dataset(folder / "cell.tsv"),
        "columns": lambda: read_dataset(folder / "columns.xlsx"),
        "cells": lambda: read_dataset(folder / "cells.tsv"),
        "sequence": lambda: model.predict(["a" * 100_000]),
        "alphabet": lambda: Transducer().fit(RawDataset(symbols, symbols)),
        "`n`": lambda: model.nbest(["a"], n=10**7),
        "sweep": lambda: read_grid(folder / "runs.yaml"),
    }


def main() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (4 * 10**9, 4 * 10**9))
    print("| past the limit on | seconds | message |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, call in cases(Path(folder)).items():
            started, message = time.perf_counter(), "NOT REFUSED"
            try:
                call()
            except ValueError as error:
                message = str(error).replace(folder, "")
            print(f"| {name} | {time.perf_counter() - started:.2f} | {message} |")


if __name__ == "__main__":
    main()
