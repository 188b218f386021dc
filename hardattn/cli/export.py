"""`hardattn export`: write a model as a JavaScript module."""

import argparse
from pathlib import Path

from hardattn.data.outputs import Output
from hardattn.ensemble import load_any
from hardattn.errors import DataError
from hardattn.views.exported_model import module_of


def run(flags: argparse.Namespace) -> None:
    """Write the module, and say how to run it."""
    path, model = Path(flags.output).expanduser(), Path(flags.model).expanduser()
    if path.suffix not in (".mjs", ".js"):
        raise DataError(f"Cannot write {path}: its name must end in .mjs or .js.")
    content = module_of(load_any(model))
    Output(path, "exported model", flags.overwrite, [model]).write(content)
    print(f"Wrote {path} ({len(content) / 1e6:.1f} MB). It answers lines with: node {path}")
