"""Collect the warnings and the error of a block, so that a view can show them.

In a widget's callback, both would otherwise go to a log that nobody reads.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from html import escape


@dataclass
class Messages:
    """The error that ended a block, or "", and its warnings."""

    error: str = ""
    notes: list[str] = field(default_factory=list)

    def html(self) -> str:
        """Return the error and the warnings as HTML."""
        error = note(self.error, "error") if self.error else ""
        return error + "".join(note(text, "warn") for text in self.notes)


@contextmanager
def collecting(*errors: type[BaseException]) -> Iterator[Messages]:
    """Yield the messages of a block, which are complete once it has ended.

    Only these kinds of `errors` are caught. Any other is raised as usual.
    """
    messages = Messages()
    with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
        try:
            yield messages
        except errors as error:
            # The library's own errors are written for users. Any other needs its type's name.
            text = str(error) if isinstance(error, OSError | ValueError) else ""
            is_interrupted = isinstance(error, KeyboardInterrupt)
            messages.error = "Interrupted." if is_interrupted else text or repr(error)
    messages.notes += dict.fromkeys(str(w.message) for w in caught if w.category is UserWarning)


def note(text: str, kind: str = "success") -> str:
    """Return a message as HTML. Its `kind` is "error", "warn" or "success"."""
    style = f"border-left: 4px solid var(--jp-{kind}-color1); padding: 2px 8px; margin: 4px 0"
    return without_math(f'<p role="status" style="{style}; line-height: 1.5">{escape(text)}</p>')


def without_math(html: str) -> str:
    """Return HTML in which a $ is not the start of a formula."""
    return f'<div class="mathjax_ignore tex2jax_ignore" style="overflow-x: auto">{html}</div>'
