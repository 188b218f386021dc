"""`hardattn export`: write a model as a JavaScript module."""

from argparse import Namespace

from hardattn.cli.files import output_at
from hardattn.ensemble import load_any
from hardattn.errors import DataError
from hardattn.views.page_model import module_of


def run(flags: Namespace) -> None:
    """Write the module, and say how to run it."""
    output = output_at(flags.output, "exported model", flags)
    if output.path.suffix not in (".mjs", ".js"):
        raise DataError(f"Cannot write {output.path}: its name must end in .mjs or .js.")
    path = output.write(content := module_of(load_any(flags.model)))
    print(f"Wrote {path} ({len(content) / 1e6:.1f} MB). It answers lines with: node {path}")
