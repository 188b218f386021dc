"""Parse a grid file as YAML, within the limit on its size."""

import re
from typing import Any

import yaml

from hardattn.errors import SettingsError
from hardattn.settings.limits import MAX_GRID_BYTES

_LIMIT = f"the limit of {MAX_GRID_BYTES:,} bytes"
_BOOL, _FLOAT = "tag:yaml.org,2002:bool", "tag:yaml.org,2002:float"


class _GridLoader(yaml.SafeLoader):
    """A loader that follows YAML 1.2: `no` is text (Norwegian), and 1e-3 is a number."""


_GridLoader.yaml_implicit_resolvers = {
    start: [(tag, pattern) for tag, pattern in resolvers if tag != _BOOL or start in "tTfF"]
    for start, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
}
_GridLoader.add_implicit_resolver(_FLOAT, re.compile(r"\d+\.?\d*[eE][-+]?\d+$"), list("0123456789"))


def parse_yaml(content: bytes) -> Any:
    """Return the value that a file's content holds, or raise `SettingsError`."""
    if len(content) > MAX_GRID_BYTES:
        raise SettingsError(f"the file is larger than {_LIMIT}.")
    try:
        loader = _GridLoader(content)
        root = loader.get_single_node()
        _check_nodes(root)
        return root and loader.construct_document(root)
    except yaml.reader.ReaderError as error:
        raise SettingsError("the file is not UTF-8 text. Save it in that encoding.") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise SettingsError(
            "the file is not YAML. Indent with spaces, and put single quotes around a value that "
            f"starts with {{lang}} or *.\n{error}"
        ) from error


def _check_nodes(root: yaml.Node | None) -> None:
    """Refuse a repeated key, and aliases that would expand the grid beyond its limit."""
    size, pending = 0, [root] if root else []
    while pending:
        node = pending.pop()
        size += len(node.value) or 1  # This counts the characters of a value, or its items.
        if size > MAX_GRID_BYTES:
            raise SettingsError(f"its aliases expand the grid beyond {_LIMIT}.")
        if isinstance(node, yaml.SequenceNode):
            pending += node.value
        elif isinstance(node, yaml.MappingNode):
            seen = set()
            for key, value in node.value:
                if (name := key.value if isinstance(key, yaml.ScalarNode) else key) in seen:
                    raise SettingsError(f"{name} is given again in line {key.start_mark.line + 1}.")
                seen.add(name)
                pending += key, value
