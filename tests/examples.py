"""Collect the code that the notebooks and the manual show to users.

At a release, `python tests/examples.py` stores that code for the tests in tests/released.
"""

import argparse
import json
import re
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[1]
RELEASED = ROOT / "tests/released/examples.yaml"


def notebook_code(root):
    """Map each notebook's name to its code cells. The first of them holds the parameters."""
    found = {}
    for path in sorted(root.glob("notebooks/*.ipynb")):
        cells = [c for c in json.loads(path.read_bytes())["cells"] if c["cell_type"] == "code"]
        assert "parameters" in cells[0]["metadata"]["tags"], path
        found[path.stem] = ["".join(cell["source"]) for cell in cells]
    return found


def manual_code(root, language):
    """Map each page that has code blocks in this language to those blocks."""
    found = {}
    for page in [root / "README.md", *sorted(root.glob("docs/*.md"))]:
        if blocks := re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
            found[page.stem] = blocks
    return found


def record(root):
    """Store the code of the release that is checked out in `root`."""

    class Dumper(yaml.SafeDumper):
        def represent_scalar(self, tag, value, style=None):
            return super().represent_scalar(tag, value, "|" if "\n" in value else style)

    # The manual marks Python as "py" if it needs more than the page's earlier examples.
    code = {language: manual_code(root, language) for language in ("python", "py", "sh")}
    code["notebooks"] = notebook_code(root)
    text = yaml.dump(code, Dumper=Dumper, allow_unicode=True, width=1000)
    RELEASED.write_text(f"# Written by tests/examples.py. Do not edit.\n{text}", "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, nargs="?", default=ROOT, help="default: this one")
    record(parser.parse_args().checkout)
