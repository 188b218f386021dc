"""Convert judged rows to the JSON that the error browser draws. web/types.js describes each key."""

import json
from collections.abc import Sequence
from typing import Any

import pandas as pd

from hardattn.analysis.edits import EditStep
from hardattn.analysis.errors import WIDE_BEAM, ErrorAnalysis, JudgedRow
from hardattn.dataset import RawDataset, place_of
from hardattn.views.labels import word_label
from hardattn.views.page_model import pack_model, runs_in_page
from hardattn.views.trace import Trace, finite, trace_lattice

_PRECEDENTS = 5


def trace_about(analyses: list[ErrorAnalysis]) -> Trace:
    """Return the name of the data, and the name and accuracy of the model and of any baseline."""
    data = analyses[0].data
    models = [{"name": a.name, "accuracy": a.verdicts["correct"] / len(data)} for a in analyses]
    return {"data": _file_name(data), "models": models}


def trace_rows(analysis: ErrorAnalysis, table: pd.DataFrame) -> list[Any]:
    """Return the lines of `table`, which is `analysis.rows` or a comparison with a baseline."""
    data, lines = analysis.data, table.reset_index()
    words = lines.filter(["source", "target", "prediction", "baseline_prediction"])
    lines[words.columns] = words.map(word_label, separator="")
    for name in ("target_log_prob", "prediction_log_prob"):
        lines[name] = pd.Series(map(finite, lines[name]), dtype=object)
    lines["tags"] = [row.tags for row in analysis.judged]
    # The heading names the file once, for all rows.
    lines["place"] = [_place(data, n).removeprefix(f"{_file_name(data)}, ") for n in table.index]
    return lines.to_dict("records")


def trace_detail(analysis: ErrorAnalysis, number: int, keys: Sequence[str] = ()) -> Trace:
    """Return an open row, which has a side for each of the row's `strings`.

    `keys` are those of the members in a saved page. With them, a side names the model that
    computes its lattice, and otherwise it holds the lattice itself.
    """
    row, members = analysis.judged[number], analysis.members

    def side(name: str, step: EditStep | None) -> Trace:
        string = row.strings[name]
        member = f"the member that scores it highest ({members[string.member].settings.decoder})"
        if keys:
            lattice = {"model": keys[string.member], "source": row.source, "target": string.symbols}
        else:
            lattice = trace_lattice(analysis.lattice(row, string))
        return {
            "name": name,
            "text": word_label(string.symbols, analysis.notation.target_sep),
            "logProb": finite(string.log_prob),
            "lattice": lattice,
            "member": member if len(members) > 1 else None,
            "edit": step and str(step),
            "selection": step and {"i": step.i, "j": step.j, "action": int(step.action)},
            "precedents": step and _trace_precedents(analysis, row, step),
        }

    return {
        "source": word_label(row.source, analysis.notation.source_sep),
        "tags": row.tags,
        "place": _place(analysis.data, number),
        "verdict": row.verdict,
        "widerBeam": _trace_wider_beam(analysis, row) if row.verdict == "search error" else None,
        "sides": list(map(side, row.strings, row.divergence or (None, None))),
    }


def saved_details(
    analysis: ErrorAnalysis, rows: list[int], bytes_left: int, scripts: dict[str, str] | None
) -> dict[int, Trace]:
    """Return the details of these rows for a saved page, until their JSON has used `bytes_left`.

    The page computes the lattices with the models, whose scripts are added to `scripts`. If that
    is None, or a page cannot run the models, the details hold the lattices themselves.
    """
    keys, details = [], {}
    if scripts is not None and all(map(runs_in_page, analysis.members)):
        keys = [pack_model(member, scripts) for member in analysis.members]
    for row in rows:
        details[row] = trace_detail(analysis, row, keys)
        bytes_left -= len(json.dumps(details[row], separators=(",", ":")))
        if bytes_left < 0:
            break
    return details


def _file_name(data: RawDataset) -> str:
    """Name the data's file and sheet. A page is passed on, so it leaves out the user's folders."""
    if (origin := data.origin) is None:
        return ""
    file = origin.path.name if origin.path else ""
    return origin.name[max(0, origin.name.rfind(file)) :] if file else origin.name


def _place(data: RawDataset, row: int) -> str:
    """Say where a row stands in the user's file, or return "" if the data is from no file."""
    return place_of(data, row).replace(data.origin.name, _file_name(data), 1) if data.origin else ""


def _trace_wider_beam(analysis: ErrorAnalysis, row: JudgedRow) -> Trace:
    """Return the answer that a wide beam finds, which need not be the target."""
    symbols, is_right = analysis.search_widely(row)
    text = word_label(symbols, analysis.notation.target_sep)
    return {"width": WIDE_BEAM, "text": text, "isRight": is_right}


def _trace_precedents(analysis: ErrorAnalysis, row: JudgedRow, step: EditStep) -> Trace | None:
    """Return the training pairs that make the same edit as `step`."""
    if analysis.precedents is None:
        return None
    train, notation = analysis.precedents.train, analysis.notation
    pairs = [
        {
            "source": word_label(train.sources[found], notation.source_sep),
            "tags": ";".join(train.features[found]) if train.features else "",
            "target": word_label(train.gold_targets[found], notation.target_sep),
            "place": _place(train, found),
        }
        for found in analysis.precedents.find(step, row.source, row.tags, _PRECEDENTS)
    ]
    return {"edit": str(step.edit), "pairs": pairs}
