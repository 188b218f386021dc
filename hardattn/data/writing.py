"""Write predictions as TSV, CSV, JSON Lines, xlsx or CoNLL-U, in the order of their input."""

import json
import math
from pathlib import Path
from typing import Any

from hardattn.data.answers import Answer, answer_rows, plain_hypothesis
from hardattn.data.check_list import check_rows, in_checking_order
from hardattn.data.csv_writing import answers_csv, filled_csv
from hardattn.data.delimited import TAB_SEPARATED
from hardattn.data.reading import Reading
from hardattn.data.treebank import CONLLU, with_lemmas
from hardattn.errors import DataError

SUFFIXES = (".tsv", ".jsonl", ".xlsx")  # These are written if the user names no file.
TREEBANK = ".conllu"
CHECK_LIST_SUFFIXES = (".xlsx", ".csv", ".tsv")
_ALL_SUFFIXES = (*SUFFIXES, ".xlsm", ".csv", TREEBANK, ".conllup")


def suffix_of(path: Path, known: tuple[str, ...] = _ALL_SUFFIXES) -> str:
    """Return the suffix in lower case, or raise `DataError` if it names none of our formats."""
    if path.suffix.lower() not in known:
        raise DataError(f"Cannot write {path}: its name must end in {', '.join(known)}.")
    return path.suffix.lower()


def format_answers(suffix: str, reading: Reading, answers: list[Answer]) -> bytes:
    """Return the content of a file with this suffix."""
    if suffix == ".tsv":
        return "".join("\t".join(tsv_cells(reading, a)) + "\n" for a in answers).encode()
    if suffix == ".jsonl":
        return "".join(json_line(json_record(reading, a)) + "\n" for a in answers).encode()
    if suffix.startswith(TREEBANK):
        if (table := reading.table).format != CONLLU:
            raise DataError(f"{table.name} is no treebank, so write {', '.join(SUFFIXES)}.")
        return with_lemmas(table, {answer.entry.number: answer.prediction() for answer in answers})
    if suffix == ".csv" and reading.is_sheet:
        return filled_csv(reading, answers)
    if suffix == ".csv":
        return answers_csv(reading.table, answer_rows(answers), [a.entry.number for a in answers])
    from hardattn.data.sheets import filled_workbook, list_workbook

    if reading.is_sheet:
        return filled_workbook(reading, answers, suffix)
    return list_workbook(answer_rows(answers), suffix)


def format_check_list(suffix: str, reading: Reading, answers: list[Answer]) -> bytes:
    """Return the content of a file that lists the answers to check, the least sure first."""
    rows = check_rows(answers)
    if suffix == ".csv":
        numbers = [answer.entry.number for answer in in_checking_order(answers)]
        return answers_csv(reading.table, rows, numbers)
    if suffix == ".tsv":
        cells = ([" ".join(str("" if c is None else c).split()) for c in row] for row in rows)
        return "".join("\t".join(row) + "\n" for row in cells).encode()
    from hardattn.data.sheets import list_workbook

    return list_workbook(rows, suffix)


def tsv_cells(reading: Reading, answer: Answer) -> list[str]:
    """Return a line of the shared tasks' format, which has the input's own cells and no quoting."""
    entry, verbatim = answer.entry, reading.table.format == TAB_SEPARATED
    echoed = {"source": entry.source, "features": entry.tags}
    cells = {role: text if verbatim else text.strip(" \r\n") for role, text in echoed.items()}
    cells["target"] = answer.prediction()
    if any(mark in cell for cell in cells.values() for mark in "\t\r\n"):
        problem = "TSV cannot hold a tab or a line break in a cell. Write .jsonl."
        reading.table.refuse(entry.number, problem)
    return [cells[role] for role in reading.output_columns]


def json_record(reading: Reading, answer: Answer) -> dict[str, Any]:
    """Return an answer as the object that JSON Lines has for it."""
    entry = answer.entry
    record: dict[str, Any] = {"source": entry.source.strip(" ")}
    if "features" in reading.notation.columns:
        record["features"] = entry.tags.strip(" ")
    if reading.has_target(entry):
        record["target"] = entry.target.strip(" ")
    nbest = [_plain(answer, rank) for rank in range(len(answer.ranked))]
    record |= _plain(answer, 0) | {"nbest": nbest}
    record |= {"confidence": answer.confidence} | ({"checked": True} if answer.checked else {})
    record |= {} if answer.guessed is None else {"guessed": answer.guessed}
    record |= {"remark": answer.remark} if answer.remarks else {}
    return dict(answer.asides) | record


def json_line(record: dict[str, Any]) -> str:
    """Return an object as one line of JSON."""
    line = json.dumps(record, ensure_ascii=False, allow_nan=False)
    # Escape the Unicode line separators, at which some readers would split the record.
    return line.translate({c: f"\\u{c:04x}" for c in (0x85, 0x2028, 0x2029)})


def _plain(answer: Answer, rank: int) -> dict[str, Any]:
    _, log_prob, alignment, certified, truncated = (answer.ranked or [plain_hypothesis([])])[rank]
    return {
        "prediction": answer.prediction(rank),
        "probability": answer.probability(rank),
        "log_prob": float(log_prob) if math.isfinite(log_prob) else None,
        "certified": bool(certified),
        "truncated": bool(truncated),
        "alignment": alignment
        and [step._asdict() | {"actions": [a.label for a in step.actions]} for step in alignment],
    }
