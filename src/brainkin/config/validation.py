"""Validate a config's content, and turn its mistakes into plain messages."""

import difflib
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from brainkin import settings as model
from brainkin.errors import Problems
from brainkin.settings import Settings


def parse_settings(content: dict[str, Any], folder: Path, problems: Problems) -> Settings:
    """Validate. A faulty key goes to `problems` and is mended or dropped, so that the inputs can be checked too."""
    content = _without_blanks(content)
    folder = folder.absolute() / Path(str(content.pop("folder", ""))).expanduser()
    mended = False
    while True:
        try:
            return Settings.model_validate(content, context={"folder": folder})
        except ValidationError as error:
            faults = {tuple(_key_path(content, fault)): fault for fault in reversed(error.errors())}
        unknown = {path[:-1] for path, fault in faults.items() if fault["type"] == "extra_forbidden"}
        progress = False
        # Last first, so that dropping one item of a list does not move the next.
        for path, fault in faults.items():
            if fault["type"] == "missing" and path[:-1] in unknown:
                continue
            if path or not mended:
                problems.add(_described(path, fault))
            progress |= _mend(content, path, fault)
        mended = True
        if not progress:
            problems.raise_any()


def _without_blanks(content: Any, depth: int = 0) -> Any:
    """A copy in which a key with no value keeps its default. Deeper down, the keys are the user's own names."""
    if isinstance(content, list):
        return [_without_blanks(item, depth + 1) for item in content]
    if not isinstance(content, dict):
        return content
    return {key: _without_blanks(value, depth + 1) for key, value in content.items() if value is not None or depth}


def _key_path(content: Any, fault: Any) -> list[Any]:
    """The fault's place in the config, without the names that pydantic gives to the sides of a union."""
    path = []
    for step in fault["loc"]:
        if (isinstance(content, dict) and step in content) or (isinstance(content, list) and isinstance(step, int)):
            path.append(step)
            content = content[step]
    return [*path, fault["loc"][-1]] if fault["type"] == "missing" else path


def _known_keys(path: tuple[Any, ...]) -> list[str]:
    sections = {name.lower(): value for name, value in vars(model).items() if hasattr(value, "model_fields")}
    parents = [step for step in path[:-1] if isinstance(step, str)]
    section = (sections | {"features": model.AllExcept}).get(parents[-1].lower(), model.Range) if parents else Settings
    return [field.alias or name for name, field in section.model_fields.items()]


def _closest_key(path: tuple[Any, ...]) -> str | None:
    return next(iter(difflib.get_close_matches(str(path[-1]).lower(), _known_keys(path), n=1)), None)


def _described(path: tuple[Any, ...], fault: Any) -> str:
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


def _mend(content: Any, path: tuple[Any, ...], fault: Any) -> bool:
    # With a wrong value in these, the checks that follow would report faults that are not there.
    steers_checks = {"participants", "label_scheme", "t1w", "labels", "align", "select", "classes", "features"}
    if not path or fault["type"] in ("missing", "value_error") or steers_checks & set(path):
        return False
    for step in path[:-1]:
        content = content[step]
    value = content.pop(path[-1])
    if fault["type"] == "extra_forbidden" and (closest := _closest_key(path)):
        content.setdefault(closest, value)
    return True
