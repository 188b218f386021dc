"""Show the library's own code, so that a lesson needs no copy that could become outdated."""

import inspect
import pkgutil
import textwrap

from IPython.display import Markdown

from hardattn.errors import SettingsError


def show_source(name: str) -> Markdown:
    """Show the source code of one of hardattn's functions or classes.

    Args:
        name: Its dotted path without "hardattn.", such as "lattice.plain.forward".

    Returns:
        A code block that a notebook displays with syntax highlighting.

    Raises:
        SettingsError: hardattn has no function or class of this name.
    """
    try:
        source = inspect.getsource(pkgutil.resolve_name(f"hardattn.{name}"))
    except (AttributeError, ImportError, TypeError, ValueError) as error:
        raise SettingsError(
            f"hardattn has no function or class {name!r}. Give a path like 'lattice.plain.forward'."
        ) from error
    return Markdown(f"```python\n{textwrap.dedent(source)}```")
