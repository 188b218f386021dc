"""Run one notebook through papermill, in the interpreter that is running hardattn."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import papermill
import zmq
from jupyter_client.channels import AsyncZMQSocketChannel
from jupyter_client.kernelspec import NATIVE_KERNEL_NAME, KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from traitlets.config import Config

from hardattn.runs.parameters import Parameters
from hardattn.storage.files import naming
from hardattn.views.assets import SAVED_VIEW
from hardattn.views.private_paths import without_paths

# papermill notes its two files, and printed text and widgets may name others.
_PARTS_WITH_PATHS = {"input_path", "output_path", "outputs", "widgets"}


class _ShellChannel(AsyncZMQSocketChannel):
    """A channel that does not miss a cell's reply when an Output widget sends a message."""

    def send(self, msg: dict[str, Any]) -> None:
        super().send(msg)
        # Sending clears ZeroMQ's signal that a reply has come, and papermill would wait forever.
        # Asking for the socket's events makes asyncio look at it again.
        assert self.socket is not None
        self.socket.get(zmq.EVENTS)


class _OwnKernelManager(AsyncKernelManager):
    """A kernel manager that ignores registered kernels, which may belong to other environments."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options, kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))

    def client(self, **options: Any) -> Any:
        return super().client(**options, shell_channel_class=_ShellChannel)


def execute(
    notebook: Path, executed: Path, parameters: Parameters, kernel_flags: Sequence[str] = ()
) -> None:
    """Run `notebook`, and save it with its outputs as `executed`, even if a cell fails."""
    encryption = "auto" if zmq.has("curve") else "disabled"
    # papermill would fill parameters into the braces of a path, unless they are doubled.
    paths = (str(path).replace("{", "{{").replace("}", "}}") for path in (notebook, executed))
    with naming(executed):
        papermill.execute_notebook(
            *paths,
            parameters=parameters,
            kernel_name=NATIVE_KERNEL_NAME,
            language="python",
            progress_bar=False,
            kernel_manager_class=_OwnKernelManager,
            extra_arguments=list(kernel_flags),
            config=Config(KernelManager=Config(transport_encryption=encryption)),
        )


def shareable(executed: Path, *, keep_code: bool = True) -> bytes:
    """Return a notebook's content without the weights of its views, and with its paths shortened.

    With `keep_code`, the code and the parameters stay as they are, so that it can run again.
    """

    def cleaned(node: dict[str, object]) -> dict[str, object]:
        node.pop(SAVED_VIEW, None)
        return node | {key: without_paths(node[key]) for key in _PARTS_WITH_PATHS & node.keys()}

    # Views are not only in cells: an Output widget keeps its own in the notebook's metadata.
    notebook = json.loads(executed.read_bytes(), object_hook=cleaned)
    notebook = notebook if keep_code else without_paths(notebook)
    return f"{json.dumps(notebook, indent=1, ensure_ascii=False)}\n".encode()
