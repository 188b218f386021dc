"""Predictions as files, in the order of their input."""

import json
import math
from pathlib import Path
from typing import Any

from hardattn.data.answers import Answer, Candidate
from hardattn.data.delimited import TAB_SEPARATED
from hardattn.data.reading import Reading
from hardattn.errors import DataError
from hardattn.files import write_atomically

SUFFIXES = (".tsv", ".jsonl", ".xlsx")


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise DataError(f"Cannot write {path}: its name must end in {', '.join(SUFFIXES)}.")


def write_answers(
    path: Path, reading: Reading, answers: list[Answer], columns: tuple[str, ...]
) -> None:
    """The suffix chooses the format. `columns` is the order of a TSV file."""
    check_suffix(path)
    if path.suffix.lower() == ".tsv":
        content = _tsv(reading, answers, columns)
    elif path.suffix.lower() == ".jsonl":
        content = _json_lines(reading, answers)
    else:
        from hardattn.data.sheets import answers_workbook, filled_paradigms

        make = filled_paradigms if reading.arrangement.wide else answers_workbook
        content = make(reading, answers)
    write_atomically(path, content)


def _tsv(reading: Reading, answers: list[Answer], columns: tuple[str, ...]) -> bytes:
    """As the shared tasks want it: no header, no quoting, and the input's cells echoed."""
    verbatim = reading.table.format.startswith(TAB_SEPARATED)
    lines = []
    for answer in answers:
        entry = answer.entry
        echoed = {"source": entry.source, "features": entry.tags}
        cells = {role: text if verbatim else text.strip(" \r\n") for role, text in echoed.items()}
        cells["target"] = answer.best.prediction
        if any(mark in cell for cell in cells.values() for mark in "\t\r\n"):
            reading.table.refuse(
                entry.number, "TSV cannot hold a tab or a line break in a cell. Write .jsonl."
            )
        lines.append("\t".join(cells[role] for role in columns) + "\n")
    return "".join(lines).encode()


def _json_lines(reading: Reading, answers: list[Answer]) -> bytes:
    lines = []
    for answer in answers:
        entry = answer.entry
        record: dict[str, Any] = {"source": entry.source.strip(" ")}
        if "features" in reading.layout.columns:
            record["features"] = entry.tags.strip(" ")
        if reading.has_target(entry):
            record["target"] = entry.target.strip(" ")
        record |= _plain(answer.best) | {"nbest": list(map(_plain, answer.candidates))}
        line = json.dumps(record, ensure_ascii=False, allow_nan=False)
        # Some readers of JSON Lines break lines at these.
        lines.append(line.translate({c: f"\\u{c:04x}" for c in (0x85, 0x2028, 0x2029)}) + "\n")
    return "".join(lines).encode()


def _plain(candidate: Candidate) -> dict[str, Any]:
    alignment = candidate.alignment
    return {
        "prediction": candidate.prediction,
        "probability": candidate.probability,
        "log_prob": candidate.log_prob if math.isfinite(candidate.log_prob) else None,
        "certified": candidate.certified,
        "truncated": candidate.truncated,
        "alignment": alignment and [step._asdict() for step in alignment],
    }
