"""Each step's key: a digest of all that the step is given, of the keys before it, and of the code.

A step is given a record, such as a classifier or the `Preparation` settings, and the whole record is digested. So a new
setting reaches the key of exactly the steps that can see it.
"""

from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import brainkin
from brainkin.common import paths
from brainkin.common.files import digest, stamp
from brainkin.evaluation.design import Design
from brainkin.features.registry import scan_features
from brainkin.methods.registry import all_methods, methods_of
from brainkin.mri import preparation, segmentation
from brainkin.mri.sources import Source
from brainkin.studies.inputs import Inputs
from brainkin.studies.plan import Roster, ScanList
from brainkin.studies.study import uses_maps

KEY_LENGTH = 16
PACKAGES = ("snakemake", "nibabel", "numpy", "scipy", "numba", "scikit-learn", "imbalanced-learn")


@cache
def versions() -> dict[str, str]:
    return {"brainkin": brainkin.__version__} | {name: version(name) for name in PACKAGES}


def step_keys(inputs: Inputs, designs: dict[str, Design], scans: ScanList, roster: Roster) -> dict[str, str]:
    settings = inputs.settings
    keys = _scan_keys(inputs, scans) if settings.mri else {}
    for name, panel in inputs.panels.items():
        owners = panel.features.feature_of_column
        keys[paths.features_step(name)] = _key(panel.ids, panel.names, panel.levels, panel.features.values, owners)
    for name, study in inputs.studies.items():
        design = keys[paths.design_step(name)] = _key(*vars(designs[name]).values())
        for method in methods_of(name, study.outcome.kind).values():
            steps = [paths.features_step(feature_set) for feature_set in study.needs(method.name)]
            classifier = method.build(settings)
            as_headline = method.name == study.methods[0] and study.outcome
            given = [classifier, study.pools, as_headline, study.is_adjusted, settings.seed]
            keys[paths.method_step(name, method.name)] = _key(design, list(map(keys.get, steps)), *given)
    keys[paths.RANKING] = _key(
        [keys.get(paths.method_step(own.study, own.name)) for own in all_methods() if own.ranks_subsets]
    )
    keys[paths.GROUP_MAPS] = _key(
        keys.get(paths.MAPS),
        keys.get(paths.design_step("mri")),
        keys.get(paths.features_step("covariates")),
        settings.seed,
    )
    return keys | {paths.RESULTS: _key(_code_digest(with_report=True), settings, keys, roster)}


def _scan_keys(inputs: Inputs, scans: ScanList) -> dict[str, str]:
    settings, mri, keys = inputs.settings, inputs.settings.mri_section, {}
    if settings.simulate:
        sources = _stamps(inputs.simulation_sources)
        keys[paths.SIMULATION] = _key(settings.simulate, settings.seed, mri.scheme, len(scans.scans), sources)
    files = [keys.get(paths.SIMULATION) or _stamps(inputs.sources), _stamps(inputs.atlases)]
    algorithms = [preparation.VERSION, segmentation.VERSION if mri.segment else None]
    keys[paths.SCANS] = _key(
        mri.preparation,
        scans,
        files,
        algorithms,
        bool(mri.methods),
        uses_maps(inputs.studies),
        settings.confirmed.different_people,
    )
    for name, feature_set in scan_features().items():
        options = feature_set.options(settings)
        given = [options, list(map(stamp, feature_set.files(options))), feature_set.algorithms(settings)]
        keys[paths.features_step(name)] = _key(keys[paths.SCANS], *given)
    return keys


def _stamps(sources: list[Source]) -> list[Any]:
    """Scans are too large to hash at every start. A new stamp costs little, since their stores go by content."""
    return [(path, stamp(path)) for source in sources for path in source.files]


def _key(*parts: Any) -> str:
    return digest(_code_digest(with_report=False), versions(), *parts)[:KEY_LENGTH]


@cache
def _code_digest(*, with_report: bool) -> str:
    package = Path(brainkin.__file__).parent
    files = sorted(path for pattern in ("*.py", "*.html", "*.css", "*.js") for path in package.rglob(pattern))
    exhibits = ("report/**", "validation/**", "papers/**/*_figures.py", "papers/**/*_tables.py")
    kept = (path for path in files if with_report or not any(map(path.relative_to(package).full_match, exhibits)))
    return digest([path.read_text("utf-8") for path in kept])
