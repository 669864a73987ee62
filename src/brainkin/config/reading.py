"""The one place where a config is read: as nested text, within limits, and then as `Settings`, with plain messages."""

import difflib
import re
from pathlib import Path
from typing import Any, ClassVar

import yaml
from pydantic import ValidationError

from brainkin.common.files import read_text
from brainkin.config import settings as model
from brainkin.config.settings import Settings
from brainkin.errors import InputError, Problems

MAX_BYTES = 1_000_000
MAX_DEPTH = 20
MAX_VALUES = 100_000
# With a wrong value under one of these, the checks that follow would report faults that are not there.
STEERS_CHECKS = {
    "participants",
    "label_scheme",
    "t1w",
    "labels",
    "align",
    "select",
    "classes",
    "features",
    "rename",
    "recode",
}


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


KeyPath = tuple[Any, ...]


def parse_settings(content: dict[str, Any], folder: Path, problems: Problems) -> Settings:
    """A faulty key goes to `problems` and is mended or dropped, so that the inputs can be checked too."""
    content = _without_blanks(content)
    folder = folder.absolute() / Path(str(content.pop("folder", ""))).expanduser()
    is_as_written = True
    while True:
        try:
            return Settings.model_validate(content, context={"folder": folder})
        except ValidationError as error:
            faults = _faults(content, error)
        # A fault of the config as a whole may only be due to a key that was dropped here.
        problems.add(*(_described(path, fault) for path, fault in faults.items() if path or is_as_written))
        mended = [_mend(content, path, fault) for path, fault in faults.items()]
        if not any(mended):
            problems.raise_any()
        is_as_written = False


def _faults(content: dict[str, Any], error: ValidationError) -> dict[KeyPath, Any]:
    """One for each key. The last comes first, so that dropping one item of a list does not move the next."""
    faults = {_key_path(content, fault): fault for fault in reversed(error.errors())}
    # A key that is missing beside an unknown one is probably that one, misspelt.
    misspelt = {path[:-1] for path, fault in faults.items() if fault["type"] == "extra_forbidden"}
    return {path: fault for path, fault in faults.items() if fault["type"] != "missing" or path[:-1] not in misspelt}


def _without_blanks(content: Any, depth: int = 0) -> Any:
    """A copy in which a key with no value keeps its default. Deeper down, the keys are the user's own names."""
    if isinstance(content, list):
        return [_without_blanks(item, depth + 1) for item in content]
    if not isinstance(content, dict):
        return content
    return {key: _without_blanks(value, depth + 1) for key, value in content.items() if value is not None or depth}


def _key_path(content: Any, fault: Any) -> KeyPath:
    """The fault's place in the config, without the names that pydantic gives to the sides of a union."""
    path = []
    for step in fault["loc"]:
        if (isinstance(content, dict) and step in content) or (isinstance(content, list) and isinstance(step, int)):
            path.append(step)
            content = content[step]
    return (*path, fault["loc"][-1]) if fault["type"] == "missing" else tuple(path)


def _known_keys(path: KeyPath) -> list[str]:
    sections = {name.lower(): value for name, value in vars(model).items() if hasattr(value, "model_fields")}
    parents = [step for step in path[:-1] if isinstance(step, str)]
    section = (sections | {"features": model.AllExcept}).get(parents[-1].lower(), model.Range) if parents else Settings
    return [field.alias or name for name, field in section.model_fields.items()]


def _closest_key(path: KeyPath) -> str | None:
    return next(iter(difflib.get_close_matches(str(path[-1]).lower(), _known_keys(path), n=1)), None)


def _described(path: KeyPath, fault: Any) -> str:
    key = ".".join(str(step + 1 if isinstance(step, int) else step) for step in path)
    if fault["type"] == "extra_forbidden":
        closest = _closest_key(path)
        hint = f"Did you mean `{closest}`?" if closest else f"The keys here are {', '.join(_known_keys(path))}."
        return f"Config: `{key}` is not a known key. {hint}"
    if fault["type"] == "missing":
        return f"Config: `{key}` is missing."
    if fault["type"] == "value_error":
        return f"Config: {fault['ctx']['error']}."
    if fault["type"] == "model_type":
        return f"Config: `{key}` is {fault['input']!r}, but should hold keys and values."
    hint = " Put quotes around a pattern that starts with a brace." if isinstance(fault["input"], dict) else ""
    return f"Config: `{key}` is {fault['input']!r}. {fault['msg']}.{hint}"


def _mend(content: Any, path: KeyPath, fault: Any) -> bool:
    if not path or fault["type"] in ("missing", "value_error") or STEERS_CHECKS & set(path):
        return False
    for step in path[:-1]:
        content = content[step]
    value = content.pop(path[-1])
    if fault["type"] == "extra_forbidden" and (closest := _closest_key(path)):
        content.setdefault(closest, value)
    return True
