"""Read a config file as nested text, within limits."""

import re
from pathlib import Path
from typing import Any, ClassVar

import yaml

from brainkin.errors import InputError
from brainkin.files import read_text

MAX_BYTES = 1_000_000
MAX_DEPTH = 20
MAX_VALUES = 100_000


class _TextLoader(yaml.SafeLoader):
    """Leaves scalars as text for the schema: YAML would read the id 0012 as 10, and the class NO as false."""

    yaml_implicit_resolvers: ClassVar[dict] = {}  # type: ignore[misc]

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"the key `{key.value}` appears twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


_TextLoader.add_implicit_resolver("tag:yaml.org,2002:null", re.compile(r"^(?:~|null|)$"), ["~", "n", ""])
_TextLoader.add_implicit_resolver("tag:yaml.org,2002:merge", re.compile(r"^<<$"), ["<"])


def read_config(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise InputError(f"The config {path} does not exist.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is past the limit of 1 MB for a config.")
    return parse_config(read_text(path), path)


def parse_config(source: str, path: Path) -> dict[str, Any]:
    try:
        _check_extent(path, source)
        content = yaml.load(source, _TextLoader)
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", error)
        raise InputError(
            f"{path}{f', line {mark.line + 1}' if mark else ''}: {problem}. Indent with spaces, and put "
            "single quotes around a value that holds braces, a backslash or a colon, or that starts with *."
        ) from error
    if not isinstance(content, dict):
        raise InputError(f"{path} is not a config: it should hold keys such as `participants: people.tsv`.")
    return content


def _check_extent(path: Path, source: str) -> None:
    """Count on the stream of events, before aliases or nesting can take memory."""
    values, anchored = 0, {}
    open_nodes: list[tuple[str | None, int]] = []
    for event in yaml.parse(source, yaml.SafeLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event.anchor, values))
            anchored[event.anchor] = MAX_VALUES
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = open_nodes.pop()
            anchored[anchor] = values - before
        values += anchored.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if len(open_nodes) > MAX_DEPTH or values > MAX_VALUES:
            raise InputError(f"{path} is past the limit of {MAX_DEPTH} levels of nesting or {MAX_VALUES:,} values.")
