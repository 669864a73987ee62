"""Classify new people with a saved model. Each is classified alone, so nobody else in the batch plays a part."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import reduce

import numpy as np

from brainkin.evaluation.out_of_fold import Votes
from brainkin.features.feature_set import NewScans
from brainkin.features.measurements import Measurements, Panel
from brainkin.features.registry import scan_features, table_features
from brainkin.learning.data import positions
from brainkin.learning.explanation import leads
from brainkin.methods.classifier import Experiment
from brainkin.methods.grading import GradedBrains
from brainkin.model.new_people import NewPeople
from brainkin.model.new_scans import prepared_beside
from brainkin.model.predictions import TOO_LITTLE, Assessment, Predicted, assess
from brainkin.model.stored import Model

# Far means further from the nearest training person than this many times what 95% of them are from theirs.
FAR = 1.5
USUAL_SHARE = 0.95
# Pairwise features take memory by the square of the rows.
SCANS_AT_ONCE = 200


def classify(
    model: Model, people: NewPeople, cores: int, *, with_maps: bool = False, with_moves: bool = False
) -> list[Predicted]:
    """One for each person and study that they have data for; and one with its reason for anyone who has none."""
    known: dict[str, Measurements] = {
        name: model.panels[name] if name in model.panels else model.measurements(name)
        for name in model.needs
        if people.sources or name in people.panels
    }
    rows: list[Predicted] = []
    with ExitStack() as stack:
        scans = None
        if people.mri and people.sources:
            are_different = people.confirmed.different_people == "all"
            scans, refused = stack.enter_context(
                prepared_beside(model, people.sources, people.mri, cores, are_different=are_different)
            )
            rows += _of_refused_scans(model, people, refused)
        for ids in _batches(people):
            extended = _with_new(model, known, people, scans, ids)
            for study in model.studies:
                if parts := _study_measurements(model, study, known, extended):
                    rows += _classified(model, study, parts, known, people, with_maps, with_moves)
    nothing, first = [f"{TOO_LITTLE}: nothing to classify by"], next(iter(model.studies))
    rows += [Predicted(name, first, Assessment(nothing)) for name in set(people.ids) - {row.id for row in rows}]
    return sorted(rows, key=lambda row: (row.id.zfill(20) if row.id.isdecimal() else row.id, row.id, row.study))


def _of_refused_scans(model: Model, people: NewPeople, refused: dict[str, str]) -> Iterator[Predicted]:
    for study in model.studies:
        needs = model.method(study).needs
        tables = [
            set(people.panels[name].ids.tolist()) if name in people.panels else set()
            for name in needs
            if name in table_features()
        ]
        for name in set(refused).intersection(*tables) if len(tables) < len(needs) else ():
            yield Predicted(name, study, Assessment([refused[name]]))


def _batches(people: NewPeople) -> Iterator[list[str]]:
    scanned = [source.id for source in people.sources]
    yield from (scanned[at : at + SCANS_AT_ONCE] for at in range(0, len(scanned), SCANS_AT_ONCE))
    yield sorted(set(people.ids) - set(scanned))


def _with_new(
    model: Model, known: dict[str, Measurements], people: NewPeople, scans: NewScans | None, ids: list[str]
) -> dict[str, Measurements]:
    """Each feature set's known rows, followed by those of these people who have it."""
    extended: dict[str, Measurements] = {}
    for name, new in people.panels.items():
        own = known[name]
        assert isinstance(own, Panel)
        extended[name] = own.followed_by(new.of(new.ids[np.isin(new.ids, ids)]))
    wanted = set(ids)
    if scans and (batch := [scan for scan in scans.prepared.scans if scan.id in wanted]):
        scans = replace(scans, prepared=replace(scans.prepared, scans=batch))
        for name, feature_set in scan_features().items():
            if name in known:
                extended[name] = feature_set.with_new(known[name], scans, feature_set.options(model.settings))
    return extended


def _study_measurements(
    model: Model, study: str, known: dict[str, Measurements], extended: dict[str, Measurements]
) -> dict[str, Measurements]:
    """The study's training rows, followed by the new people who have every kind of data that it needs."""
    needs, training_ids = model.needs_of(study), model.design(study).ids
    if not extended.keys() >= set(needs):
        return {}
    new_ids = {name: extended[name].ids[len(known[name].ids) :] for name in needs}
    if not len(ids := reduce(np.intersect1d, new_ids.values(), new_ids[needs[0]])):
        return {}
    # A table without ids numbers its rows, as the model's may have, so the two sides are looked up apart.
    return {
        name: extended[name].take(
            np.append(positions(training_ids, known[name].ids), len(known[name].ids) + positions(ids, own))
        )
        for name, own in new_ids.items()
    }


def _classified(
    model: Model,
    study: str,
    parts: dict[str, Measurements],
    known: dict[str, Measurements],
    people: NewPeople,
    with_maps: bool,
    with_moves: bool,
) -> list[Predicted]:
    design, measurements = model.design(study), [parts[name] for name in model.method(study).needs]
    train, new = np.split(np.arange(len(measurements[0].ids)), [len(design.ids)])
    ids = measurements[0].ids[new].tolist()
    rows = [Predicted(name, study, Assessment([people.seen[name]] if name in people.seen else [])) for name in ids]
    for name, values in parts.items():
        if isinstance(values, Panel) and isinstance(everyone := known[name], Panel):
            found = assess(values.take(new), everyone, people.confirmed.values, may_lack_all=name == "covariates")
            for row, assessment, own in zip(rows, found, values.features.values[new], strict=True):
                assessment.add_unread(people.unread.get(name, {}).get(row.id, {}), is_covariate=name == "covariates")
                row.assessment, row.features[name] = row.assessment + assessment, own
    for row, is_far in zip(rows, _is_far(measurements, design.people), strict=True):
        row.is_far = bool(is_far)
    (classifier, choice), covariates = model.fitted(study), parts.get("covariates")
    assert isinstance(covariates, Panel | None)
    experiment = Experiment(classifier, measurements, covariates=covariates)
    usable = new[[not row.assessment.reasons for row in rows]]
    fold = experiment.fold(train, design.training(train), usable)
    for at in np.setdiff1d(usable, fold.test) - len(train):
        lacking = ", ".join(rows[at].assessment.imputed)
        rows[at].assessment.reasons.append(f"{TOO_LITTLE}: {model.studies[study].method} needs {lacking} too")
    if not len(fold.test):
        return rows
    votes = Votes.of(experiment.predict_each_alone(choice, fold))
    likeness = classifier.likeness(choice, fold) if with_maps and isinstance(classifier, GradedBrains) else None
    for turn, row in enumerate(rows[at] for at in fold.test - len(train)):
        row.predicted, row.values = str(design.class_names[votes.predicted[turn]]), votes.values[turn]
        row.why = votes.explanation(turn)
        row.likeness = None if likeness is None else likeness[turn].astype(np.float32)
        if with_moves and any(isinstance(part, Panel) for part in measurements):
            without = classifier.without_each(choice, replace(fold, test=fold.test[[turn]]))
            row.moves = {
                name: row.why.score - leads(own)[..., votes.predicted[turn]].mean() for name, own in without.items()
            }
    return rows


def _is_far(measurements: list[Measurements], people: np.ndarray) -> np.ndarray:
    distances = (part.nearest_distances(people) for part in measurements)
    return np.any([new > FAR * np.quantile(usual, USUAL_SHARE) for usual, new in distances], axis=0)
