"""Tell runs apart by their *recipe*, which is the code that trained them.

Settings do not say all of it: the defaults behind them and the way of training can change too.
"""

import hashlib
import re
from pathlib import Path

_PACKAGE = Path(__file__).parents[2]
# Besides the library, these files decide what a run trains. The data is hashed as it was read.
_WORKBENCH = "analysis/", "cli/", "course/", "data/", "runs/", "views/"
_WORKBENCH_FILES = "runs/results.py", "runs/sweeps/run.ipynb"
_FOLDER_ENDING = re.compile(r"-[0-9a-f]{12}(-[0-9a-f]{8})?$", re.MULTILINE)


def current_recipe() -> str:
    """Return the suffix that marks a run's folder as trained by the code that is installed now."""
    modules = (file for file in _PACKAGE.rglob("*.py") if file.stem.isidentifier())
    names = (file.relative_to(_PACKAGE).as_posix() for file in modules)
    library = sorted(name for name in names if not name.startswith(_WORKBENCH))
    code = "".join((_PACKAGE / name).read_text("utf-8") for name in (*library, *_WORKBENCH_FILES))
    return f"-{hashlib.sha256(code.encode()).hexdigest()[:8]}"


def recipes_in(lines: str) -> set[str]:
    """Return the recipes of the run folders with which these lines end. The oldest one is ""."""
    return set(_FOLDER_ENDING.findall(lines))
