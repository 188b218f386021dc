"""Open the files that a command's arguments name."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from hardattn.data.formats import open_table, read_bytes, table_of
from hardattn.data.options import FLAGS, ReadOptions
from hardattn.data.outputs import Output
from hardattn.data.reader import read_file
from hardattn.data.reading import Reading
from hardattn.data.table import Table
from hardattn.data.training_file import TrainingFile

STANDARD_INPUT = "standard input"


def input_table(file: str, options: ReadOptions, training: TrainingFile) -> Table:
    """Return the cells of a file, or those of standard input for "-"."""
    if file != "-":
        return open_table(file, options, training)
    stream: Any = sys.stdin.buffer
    return table_of(read_bytes(stream), Path(STANDARD_INPUT), options, training)


def read_known_forms(file: str, training: TrainingFile) -> Reading:
    """Read a check list or a lexicon. The reading flags do not apply, as they are for the input."""
    usual = {"normalize": training.notation and training.notation.normalize}
    return read_file(file, ReadOptions.from_dict(usual, FLAGS), training._replace(to_predict=False))


def output_at(file: str, kind: str, flags: Namespace) -> Output:
    """Return an output that replaces none of the files that the command reads."""
    named = map(vars(flags).get, ("file", "model", "lexicon", "checked"))
    inputs = [Path(each).expanduser() for each in named if each]
    return Output(Path(file).expanduser(), kind, flags.overwrite, inputs)
