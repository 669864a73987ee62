"""Find ANTsPy's environment, or make it."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from brainkin.common.paths import bundled
from brainkin.errors import InputError

# Inside brainkin's own environment, a cluster's nodes see it wherever they see brainkin.
USUAL_FOLDER = Path(sys.prefix) / "ants"
VARIABLE = "BRAINKIN_ANTS"
PYTHONS = ("3.13", "3.12", "3.11")
CONDAS = ("micromamba", "mamba", "conda")
ABSENT = "ANTs needs an environment of its own, which is not there yet. Make it with `brainkin install-ants`."


def folder() -> Path:
    return Path(os.environ.get(VARIABLE) or USUAL_FOLDER).absolute()


def python() -> Path:
    if not is_made():
        raise InputError(ABSENT)
    return folder() / "bin/python"


def install() -> Path:
    if is_made():
        return folder()
    if not (folder() / "bin/pip").exists():
        if folder().exists() and any(folder().iterdir()):
            raise InputError(f"{folder()} holds other files. Name a new folder in {VARIABLE}.")
        _create()
    pip = [str(folder() / "bin/python"), "-m", "pip", "install", "--quiet", "--only-binary", ":all:"]
    if subprocess.run([*pip, "--requirement", str(bundled("envs/ants.txt"))]).returncode:
        raise InputError(f"pip could not install ANTsPy in {folder()}. Its own message is above.")
    return folder()


def is_made() -> bool:
    return (folder() / "bin/python").exists() and any(folder().glob("lib/python*/site-packages/antspyx-*/RECORD"))


def _create() -> None:
    folder().mkdir(parents=True, exist_ok=True)  # A place that cannot be written is then named as the cause.
    for command, variables in _ways():
        shutil.rmtree(folder(), ignore_errors=True)
        if subprocess.run(command, env=os.environ | variables, capture_output=True).returncode == 0:
            return
    shutil.rmtree(folder(), ignore_errors=True)
    raise InputError(
        f"ANTsPy needs Python {PYTHONS[-1]} to {PYTHONS[0]}, and no environment could be made with one. "
        f"Put such a Python on the PATH, or one of {', '.join(CONDAS)}."
    )


def _ways() -> Iterator[tuple[list[str | Path], dict[str, str]]]:
    for version in PYTHONS:
        if program := shutil.which(f"python{version}"):
            yield [program, "-m", "venv", folder()], {"PYENV_VERSION": version}  # pyenv runs only what is selected.
    channel = ["--override-channels", "--channel", "conda-forge"]
    for program in filter(None, map(shutil.which, CONDAS)):
        yield [program, "create", "--yes", "--prefix", folder(), *channel, f"python={PYTHONS[0]}", "pip"], {}
