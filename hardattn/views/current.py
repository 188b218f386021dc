"""Keep a notebook's output up to date with a project."""

from collections.abc import Callable
from html import escape

from IPython.display import display
from IPython.utils.capture import capture_output

from hardattn.analysis.live_project import LiveProject
from hardattn.views.downloads import has_a_user
from hardattn.views.messages import collecting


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
        with capture_output() as captured, collecting(OSError, ValueError) as said:
            show()
        parts = [said.html(), f"<pre>{escape(captured.stdout)}</pre>" if captured.stdout else ""]
        for data in (each.data for each in captured.outputs):
            parts.append(data.get("text/html") or f"<pre>{escape(data['text/plain'])}</pre>")
        return {"text/html": "".join(parts)}

    handle = display(output(), raw=True, display_id=True)
    project.watch(show.__name__, lambda: handle.update(output(), raw=True))
