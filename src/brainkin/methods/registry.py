"""Every method."""

from functools import cache
from importlib import import_module

from brainkin.errors import InputError
from brainkin.methods.method import Method

# Modules of this package, or dotted names. Within a study, methods keep this order.
MODULES = [
    "grading",
    "fusion",
    "brainkin.papers.mri.methods",
    "volumes",
    "auto",
    "brainkin.papers.biomarkers.methods",
    "logistic",
    "baselines",
]


@cache
def all_methods() -> list[Method]:
    names = (name if "." in name else f"{__package__}.{name}" for name in MODULES)
    return [method for name in names for method in import_module(name).METHODS]


def methods_of(study: str, outcome: str = "classes") -> dict[str, Method]:
    return {method.name: method for method in all_methods() if method.study == study and outcome in method.outcomes}


def find_method(study: str, name: str, outcome: str = "classes") -> Method:
    methods = methods_of(study, outcome)
    if name not in methods:
        raise InputError(f"The {study} study has no method {name}. Its methods are {', '.join(methods)}.")
    return methods[name]
