"""Every feature set."""

from functools import cache
from importlib import import_module

from brainkin.features.feature_set import FeatureSet, PerScanFeatures, ScanFeatures, TableFeatures

# Modules of this package.
MODULES = [
    "biomarkers",
    "covariates",
    "demographics",
    "divergences",
    "maps",
    "volumes",
]


@cache
def feature_sets() -> dict[str, FeatureSet]:
    found = (import_module(f"{__package__}.{module}").FEATURE_SET for module in MODULES)
    return {feature_set.name: feature_set for feature_set in found}


def table_features() -> dict[str, TableFeatures]:
    return {name: found for name, found in feature_sets().items() if isinstance(found, TableFeatures)}


def scan_features() -> dict[str, ScanFeatures]:
    return {name: found for name, found in feature_sets().items() if isinstance(found, ScanFeatures)}


def per_scan_features() -> dict[str, PerScanFeatures]:
    return {name: found for name, found in feature_sets().items() if isinstance(found, PerScanFeatures)}
