"""One papermill run."""

from pathlib import Path

import papermill
from traitlets.config import Config

from hardattn.lab.runs.parameters import Parameters


def execute(notebook: Path, executed: Path, parameters: Parameters) -> None:
    papermill.execute_notebook(
        _as_template(notebook),
        _as_template(executed),
        parameters=parameters,
        progress_bar=False,
        config=Config(KernelManager=Config(transport_encryption="auto")),
    )


def _as_template(path: Path) -> str:
    """papermill fills parameters into the braces of a path."""
    return str(path).replace("{", "{{").replace("}", "}}")
