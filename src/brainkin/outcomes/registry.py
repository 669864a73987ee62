"""Every kind of outcome."""

from functools import cache
from importlib import import_module
from typing import Annotated, Any

from pydantic import PlainValidator

from brainkin.common.files import as_record
from brainkin.config.settings import Settings
from brainkin.errors import InputError
from brainkin.methods.method import Method
from brainkin.methods.registry import methods_of
from brainkin.outcomes.outcome import FittedStudy, Outcome

# Modules of this package, each of which names its class as `OUTCOME`.
MODULES = [
    "classes.outcome",
]


@cache
def kinds() -> dict[str, type[Outcome]]:
    found = (import_module(f"{__package__}.{module}").OUTCOME for module in MODULES)
    return {kind.kind: kind for kind in found}


def asked_for(settings: Settings) -> type[Outcome]:
    for kind in kinds().values():
        if kind.key in (settings.outcome or [None]):
            return kind
    raise InputError(
        "Config: `outcome` names no kind of outcome that this brainkin has. Without it, classes are told apart."
    )


def methods_for(settings: Settings, study: str) -> dict[str, Method]:
    """Those that serve the config's outcome."""
    return methods_of(study, vars(asked_for(settings))["kind"])


def _stored_outcome(content: Any) -> Outcome:
    return as_record(content, kinds()[content["kind"]])


def _stored_fit(content: Any) -> FittedStudy:
    outcome = _stored_outcome(content["outcome"])
    return as_record(content | {"outcome": outcome}, outcome.fitted_type)


# For the fields of stored records, which may be of any kind.
AnyOutcome = Annotated[Outcome, PlainValidator(_stored_outcome)]
AnyFittedStudy = Annotated[FittedStudy, PlainValidator(_stored_fit)]
