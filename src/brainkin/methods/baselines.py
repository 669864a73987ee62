"""What can be told with no measurement: from the config's covariates, or else from age and sex."""

from dataclasses import replace

from brainkin.methods import logistic
from brainkin.methods.method import Method


def baselines_by(method: Method) -> list[Method]:
    """`method` is an outcome's plainest."""
    plain = replace(method, runs_if=lambda _: False, is_adjusted=False, is_baseline=True)
    return [
        replace(plain, study=study, name=name, title=title, needs=(feature_set,))
        for study in ("mri", "biomarkers", "fused")
        for name, title, feature_set in (
            ("age_sex", "Age and sex", "demographics"),
            ("covariates", "Covariates alone", "covariates"),
        )
    ]


METHODS = baselines_by(logistic.METHODS[0])
