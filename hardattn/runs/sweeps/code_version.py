"""Tell runs apart by the *version* of the code that trained them, which is a checksum of it.

The settings in a grid are not enough, since their defaults and the way of training can change.
"""

import hashlib
import re
from pathlib import Path

_PACKAGE = Path(__file__).parents[2]
# These packages do not affect training, except for the two files below. A change in how data is
# read shows in the hash of the data.
_WORKBENCH = "analysis/", "cli/", "course/", "data/", "runs/", "views/"
_WORKBENCH_FILES = "runs/results.py", "runs/sweeps/run.ipynb"
_FOLDER_ENDING = re.compile(r"-[0-9a-f]{12}(-[0-9a-f]{8})?$", re.MULTILINE)


def installed_version() -> str:
    """Return the suffix that marks a run's folder as trained by the code that is installed now."""
    modules = (file for file in _PACKAGE.rglob("*.py") if file.stem.isidentifier())
    names = (file.relative_to(_PACKAGE).as_posix() for file in modules)
    library = sorted(name for name in names if not name.startswith(_WORKBENCH))
    code = "".join((_PACKAGE / name).read_text("utf-8") for name in (*library, *_WORKBENCH_FILES))
    return f"-{hashlib.sha256(code.encode()).hexdigest()[:8]}"


def versions_in(lines: str) -> set[str]:
    """Return the versions in the names of the run folders with which these lines end.

    A folder from before release 0.3.0 has no such suffix, and its version is "".
    """
    return set(_FOLDER_ENDING.findall(lines))
