"""`hardattn align`: write the alignment of each pair of a file."""

import argparse
import sys
from pathlib import Path

from hardattn.analysis.alignments import with_links
from hardattn.analysis.answering import options_for, training_of
from hardattn.analysis.checks import require_edit_model
from hardattn.cli.flags import open_input, reading_options
from hardattn.data.aligned import LINE_FORMATS, aligned_header
from hardattn.data.formats import read_bytes, table_of
from hardattn.data.options import FLAGS
from hardattn.data.outputs import Output
from hardattn.data.reader import read_table
from hardattn.dataset import linked_rows, place_of
from hardattn.ensemble import load_any
from hardattn.errors import DataError


def run(flags: argparse.Namespace) -> int:
    """Write a line for each pair, and return how many pairs got an empty line and a message."""
    output = None
    if flags.output:
        path, *inputs = (Path(f).expanduser() for f in (flags.output, flags.file, flags.model))
        output = Output(path, "alignments", flags.overwrite, inputs)
        output.check()
    model = require_edit_model(load_any(flags.model), "hardattn align")
    options = options_for(model, reading_options(flags), FLAGS)
    training = training_of(model, to_predict=False)
    opened, name = open_input(flags.file)
    with opened as stream:
        table = table_of(read_bytes(stream), Path(name), options, training)
    reading = read_table(table)
    if not reading.given:
        raise DataError(f"Aligning needs targets, and there are none in {reading.description}.")
    data = with_links(model, reading.dataset())
    links, failed = linked_rows(data), 0
    lines = [aligned_header(data.features is not None)] if flags.format == "aligned" else []
    for row in range(len(data)):
        try:
            if row not in links:
                raise DataError(f"{place_of(data, row)}: the model cannot write this target.")
            lines.append(LINE_FORMATS[flags.format](data, row, links[row]))
        except DataError as error:
            print(f"hardattn: {error}", file=sys.stderr)
            lines.append("")
            failed += 1
    content = "".join(f"{line}\n" for line in lines).encode()
    (output or sys.stdout.buffer).write(content)
    return failed
