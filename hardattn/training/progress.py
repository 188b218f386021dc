"""Choose how to show the progress of training."""

import pkgutil
import sys
from collections.abc import Callable

from tqdm import tqdm

from hardattn.storage.history import Progress


def in_notebook() -> bool:
    """Return whether this code runs in a Jupyter kernel."""
    # A kernel has imported IPython already, and no other program should have to.
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def progress_display() -> Callable[[Progress], None]:
    """Return live curves in a notebook, and a progress bar anywhere else."""
    if in_notebook():
        # The curves need matplotlib, so they are loaded by name and only in a notebook.
        return pkgutil.resolve_name("hardattn.views.progress:NotebookProgress")()
    bar = tqdm(unit="step", mininterval=0.5, miniters=1, smoothing=0)

    def show(progress: Progress) -> None:
        bar.total, bar.initial = progress.steps, progress.resumed_steps
        bar.set_postfix_str(progress.summary(), refresh=False)
        bar.update(progress.step - bar.n)
        if progress.finished:
            bar.close()

    return show
