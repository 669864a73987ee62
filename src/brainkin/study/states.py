"""Digests of what each rule depends on. As `params`, they make Snakemake rerun exactly the rules that a change reaches.

Each holds the package's version, since Snakemake does not see edits to a library.
"""

from pathlib import Path

from brainkin import __version__
from brainkin.files import digest
from brainkin.study.inputs import Inputs

IMAGE_KEYS = {"label_scheme", "align", "voxel_size", "margin", "segment", "check_label_fit"}


def scans(inputs: Inputs) -> str:
    assert inputs.settings.mri
    files = (
        []
        if inputs.settings.simulate
        else [path for source in inputs.sources + inputs.atlases for path in source.files]
    )
    settings = inputs.settings.mri.model_dump(mode="json", include=IMAGE_KEYS)
    return digest(
        __version__,
        settings,
        [(source.id, source.person) for source in inputs.sources + inputs.atlases],
        [_stamp(path) for path in files],
    )


def pairs(inputs: Inputs) -> str:
    mri = inputs.settings.mri
    assert mri
    template = mri.registration.template and _stamp(mri.registration.template)
    settings = mri.model_dump(mode="json", include={"registration", "store"})
    return digest(__version__, settings, template, inputs.cohorts["mri"].people, bool(mri.methods))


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
