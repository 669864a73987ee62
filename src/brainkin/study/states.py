"""Digests of what each rule depends on. As `params`, they make Snakemake rerun exactly the rules that a change reaches.

Each holds the package's version, since Snakemake does not see edits to a library.
"""

from pathlib import Path

from brainkin import __version__
from brainkin.files import digest
from brainkin.inputs.checked import Inputs


def scans(inputs: Inputs) -> str:
    sources = inputs.sources + inputs.atlases
    # Simulated scans do not exist yet, and Snakemake follows them through their own rule.
    stamps = [] if inputs.settings.simulate else [_stamp(path) for source in sources for path in source.files]
    segment = inputs.mri.model_dump(mode="json", include={"segment"})
    people = [(source.id, source.person) for source in sources]
    return digest(__version__, inputs.mri.preparation, segment, people, stamps)


def pairs(inputs: Inputs) -> str:
    mri = inputs.mri
    template = mri.registration.template and _stamp(mri.registration.template)
    settings = mri.model_dump(mode="json", include={"registration", "store"})
    return digest(__version__, settings, template, bool(mri.methods))


def design(inputs: Inputs, study: str) -> str:
    return digest(__version__, *vars(inputs.design(study)).values())


def panel(inputs: Inputs) -> str:
    assert inputs.panel
    found = inputs.panel
    return digest(__version__, found.ids, found.names, found.levels, *vars(found.features).values())


def experiment(inputs: Inputs, study: str) -> str:
    """The settings that steer one fold's result. Adding a method redoes no other."""
    steering = inputs.section(study).model_dump(mode="json", include={"subsets", "k", "sampling", "weighted_votes"})
    return digest(__version__, inputs.settings.seed, steering)


def everything(inputs: Inputs) -> str:
    return digest(
        __version__, inputs.settings.model_dump(mode="json"), [_stamp(path) for path in inputs.settings.tables]
    )


def _stamp(path: Path) -> tuple[str, int, int, int]:
    """Changes whenever the file may have. The ctime also catches a file that was replaced by an older one."""
    status = path.stat()
    return str(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns
