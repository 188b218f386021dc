"""Showing the code that really runs, so that a lesson has no copy of it."""

import inspect
import pkgutil
import textwrap

from IPython.display import Markdown

from hardattn.errors import SettingsError


def show_source(name: str) -> Markdown:
    """The source of a function or class, named from inside the package: "lattice.plain.forward"."""
    try:
        source = inspect.getsource(pkgutil.resolve_name(f"hardattn.{name}"))
    except (AttributeError, ImportError, TypeError, ValueError) as error:
        raise SettingsError(f"hardattn has no function or class {name!r}.") from error
    return Markdown(f"```python\n{textwrap.dedent(source)}```")
