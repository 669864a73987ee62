"""A change reaches the keys of the steps that can see it, and no others."""

import subprocess
import sys
from dataclasses import dataclass, replace

import pytest
from helpers import ROOT, SMALL_MRI, read_rows

from brainkin.methods import registry
from brainkin.methods.logistic import Logistic
from brainkin.mri import maps, preparation, similarity
from brainkin.mri.antspy import environment
from brainkin.mri.registration import engines
from brainkin.pipeline.planning import make_plan
from brainkin.studies.checking import read_inputs

HEAVY = {"numba", "sklearn", "matplotlib", "nibabel", "scipy.stats", "scipy.ndimage"}
PAIRWISE = {f"folds-mri-{name}" for name, method in registry.methods_of("mri").items() if "divergences" in method.needs}
FUSED = {"folds-fused-sso", "folds-fused-mri_alone"}
AFTER_PAIRS = {"features-divergences", *PAIRWISE, *FUSED}
AFTER_MAPS = {"features-maps", "group-maps", "folds-mri-auto", "folds-fused-auto", "folds-fused-auto_mri"}
AFTER_SCANS = {"scans", "features-volumes", "folds-mri-volumes", *AFTER_PAIRS, *AFTER_MAPS}


@pytest.fixture
def keys(small_cohort, monkeypatch):
    monkeypatch.setattr(environment, "is_made", lambda: True)

    def of(mri=None, biomarkers=None, tau=0, **top):
        rows = [
            row | {"tau": str(at * 7 % 11 + 0.25 + tau * (at == 0))}
            for at, row in enumerate(read_rows(small_cohort / "participants.tsv"))
        ]
        section = {"features": ["tau"], "methods": ["logistic"], "folds": 2} | (biomarkers or {})
        config = {"participants": rows, "mri": SMALL_MRI | (mri or {}), "biomarkers": section, **top}
        return make_plan(read_inputs(config, small_cohort)).plan.keys

    return of


def changed(before, after):
    assert before["results"] != after["results"]
    return {step for step in before if before[step] != after[step]} - {"results"}


@pytest.mark.parametrize(
    ("change", "steps"),
    [
        ({"permutations": 5}, set()),
        ({"mri": {"methods": ["sso", "volumes"]}}, set()),
        ({"mri": {"k": 1}}, PAIRWISE | FUSED | {"folds-fused-biomarkers_alone"}),
        ({"mri": {"registration": {"engine": "ants"}, "aligner": "native"}}, AFTER_PAIRS),
        ({"mri": {"registration": {"engine": "ants"}}}, AFTER_SCANS),
        ({"mri": {"margin": 9}}, AFTER_SCANS),
        ({"mri": {"correct_shading": False}}, AFTER_SCANS),
        ({"biomarkers": {"weighted_votes": True}}, {"folds-biomarkers-smote_knn", "ranking"}),
    ],
)
def test_a_setting_reaches_only_its_own_steps(keys, change, steps):
    assert changed(keys(), keys(**change)) == steps


def test_a_cell_of_the_table_reaches_no_image_work(keys):
    steps = changed(keys(), keys(tau=0.5))
    assert {"features-biomarkers", "folds-biomarkers-logistic", "folds-fused-sso"} <= steps
    assert not steps & {"scans", "features-divergences", *PAIRWISE}


def test_each_algorithms_version_reaches_its_steps(keys, monkeypatch):
    before = keys()
    monkeypatch.setattr(similarity, "VERSION", 99)
    assert changed(before, before := keys()) == AFTER_PAIRS
    monkeypatch.setitem(engines.VERSIONS, "native", 99)
    assert changed(before, before := keys()) == AFTER_PAIRS | AFTER_MAPS
    monkeypatch.setattr(maps, "VERSION", 99)
    assert changed(before, before := keys()) == AFTER_MAPS
    monkeypatch.setattr(preparation, "VERSION", 99)
    assert changed(before, keys()) == AFTER_SCANS


def test_a_new_setting_needs_no_listing(keys, monkeypatch):
    @dataclass(frozen=True)
    class Penalised(Logistic):
        penalty: int

    def build(settings):
        return Penalised(settings.mri.k)

    methods = [replace(m, build=build) if m.name == "logistic" else m for m in registry.all_methods()]
    monkeypatch.setattr(registry, "all_methods", lambda: methods)
    assert "folds-biomarkers-logistic" in changed(keys(), keys(mri={"k": 1}))


def test_planning_loads_no_heavy_library():
    code = "import sys, brainkin.pipeline.launch, brainkin.methods.registry as r; r.all_methods(); print(*sys.modules)"
    loaded = set(
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    )
    assert not loaded & HEAVY


def test_snakemake_loads_no_heavy_library(tmp_path):
    words = ["-X", "importtime", "-m", "snakemake", "--snakefile", ROOT / "Snakefile", "--dry-run"]
    printed = subprocess.run([sys.executable, *words], cwd=tmp_path, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in printed.stderr.splitlines()}
    assert "brainkin.pipeline.start" in loaded
    assert not loaded & HEAVY
