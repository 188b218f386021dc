"""`hardattn align`: write the alignment of each pair of a file."""

import sys
from argparse import Namespace

from hardattn.analysis.alignments import with_links
from hardattn.analysis.answering import options_for, training_of
from hardattn.analysis.checks import require_edit_model
from hardattn.cli.files import input_table, output_at
from hardattn.data.aligned import LINE_FORMATS, aligned_header
from hardattn.data.options import FLAGS
from hardattn.data.reader import read_table
from hardattn.dataset import linked_rows, place_of
from hardattn.ensemble import load_any
from hardattn.errors import DataError


def run(flags: Namespace) -> None:
    """Write a line for each pair. One that cannot be aligned gets an empty line and a message."""
    if output := flags.output and output_at(flags.output, "alignments", flags):
        output.check()
    model = require_edit_model(load_any(flags.model), "hardattn align")
    options = options_for(model, flags.reading, FLAGS)
    reading = read_table(input_table(flags.file, options, training_of(model, to_predict=False)))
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
    (output or sys.stdout.buffer).write("".join(f"{line}\n" for line in lines).encode())
    if failed:
        raise DataError(f"{failed:,} line(s) got no answer.")
