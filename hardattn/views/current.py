"""Keep a notebook's output up to date with a project."""

from collections.abc import Callable
from html import escape

from IPython.display import DisplayHandle
from IPython.utils.capture import capture_output

from hardattn.analysis.live_project import LiveProject
from hardattn.views.data_forms import note
from hardattn.views.downloads import has_a_user
from hardattn.views.widgets import warnings_as_notes


def keep_current(project: LiveProject, show: Callable[[], object]) -> None:
    """Call `show` now, and in JupyterLab again whenever a view finds that the project has changed.

    Args:
        project: The result of `open_project` or `open_model`.
        show: A function that prints or displays something. Its new output replaces its old one.
    """
    if not has_a_user():
        show()
        return

    def output() -> dict[str, str]:
        errors = ""
        with capture_output() as captured, warnings_as_notes() as notes:
            try:
                show()
            except (OSError, ValueError) as error:
                errors = note(str(error), "error")
        parts = [errors, *(note(text, "warn") for text in notes)]
        parts += [f"<pre>{escape(captured.stdout)}</pre>"] * bool(captured.stdout)
        for data in (each.data for each in captured.outputs):
            parts.append(data.get("text/html") or f"<pre>{escape(data['text/plain'])}</pre>")
        return {"text/html": "".join(parts)}

    handle = DisplayHandle()
    handle.display(output(), raw=True)
    project.watch(show.__name__, lambda: handle.update(output(), raw=True))
