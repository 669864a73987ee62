"""Write the references of the command line and of the Python API, from the source."""

import inspect
from pathlib import Path

import click

from brainkin import api
from brainkin.api.base import Estimator
from brainkin.cli import main

NOTE = "This page is made from the source by `make reference`."


def command_line() -> str:
    lines = ["# Commands", "", f"{NOTE} `brainkin COMMAND --help` explains each option.", ""]
    lines += ["| Command | Purpose | Options |", "|---|---|---|"]
    for name, command in main.commands.items():
        usage = " ".join([name, *command.collect_usage_pieces(click.Context(command))[1:]])
        options = ", ".join(f"`{own.opts[0]}`" for own in command.params if isinstance(own, click.Option))
        lines.append(f"| `{usage}` | {command.help} | {options} |")
    return "\n".join(lines) + "\n"


def python_api() -> str:
    parts = ["# Python reference", NOTE, "## Every classifier", _members(Estimator)]
    for name in api.__all__:
        found = getattr(api, name)
        parts += [f"## {name}", *_described(name, found), _members(found)]
    return "\n\n".join(filter(None, parts)) + "\n"


def _members(found: object) -> str:
    """Those that it does not inherit."""
    lines = []
    for member, own in vars(found).items():
        function = own.fget if isinstance(own, property) else own
        if member[0] != "_" and getattr(function, "__module__", "").startswith("brainkin") and function.__doc__:
            call = "" if isinstance(own, property) else _signature(function)
            lines.append(f"- `{member}{call}`: {' '.join(function.__doc__.split())}")
    return "\n".join(lines)


def _described(name: str, found: object) -> list[str]:
    """The guide has the examples."""
    summary, _, rest = inspect.getdoc(found).partition("\n\nExamples")[0].partition("\n\n")
    is_made_by_users = name.endswith("Classifier") or inspect.isfunction(found)
    return [f"`{name}{_signature(found)}`"] * is_made_by_users + [summary] + [f"```text\n{rest}\n```"] * bool(rest)


def _signature(function: object) -> str:
    own = (part for name, part in inspect.signature(function).parameters.items() if name != "self")
    return str(inspect.Signature([part.replace(annotation=part.empty) for part in own]))


PAGES = {"commands.md": command_line, "api-reference.md": python_api}

if __name__ == "__main__":
    for page, make in PAGES.items():
        Path(__file__).with_name(page).write_text(make(), encoding="utf-8")
