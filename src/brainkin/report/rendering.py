"""Fill a page's template. Users' text is escaped, and the page can load and run nothing but its own script."""

import base64
import hashlib
import re
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2

from brainkin import __version__
from brainkin.common.files import write_text

FIGURE_LIKE = re.compile(r"[-−+<\d][-−+\d.,±%() ]*(to [-−+\d.)]+)?")


def render(path: Path, template: str, **content: Any) -> None:
    write_text(path, _environment().get_template(template).render(content))


def data_address(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


@cache
def _environment() -> jinja2.Environment:
    loader = jinja2.PackageLoader("brainkin.report")
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.tests["figure_like"] = lambda cell: bool(FIGURE_LIKE.fullmatch(str(cell)))
    script = (files("brainkin.report") / "templates/report.js").read_text("utf-8")
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    environment.globals |= {"version": __version__, "script": script, "script_hash": script_hash}
    return environment
