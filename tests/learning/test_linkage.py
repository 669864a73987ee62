import numpy as np
import pytest

from brainkin.learning.linkage import shared_rows


def people(n, rng, is_healthy=False):
    """Sex, age, a head size, a score with a ceiling, and six symptoms that go with the score."""
    severity = np.maximum(rng.normal(size=n), 0) * (not is_healthy)
    symptoms = rng.random((n, 6)) < severity[:, None] / 2
    basics = rng.integers(2, size=n), rng.normal(75, 8, n), rng.normal(1500, 170, n), 30 - 4 * severity
    return np.column_stack([*basics, symptoms]).round()


def test_shared_people_are_found_although_some_columns_were_measured_again():
    rng = np.random.default_rng(0)
    known, new = people(200, rng), people(150, rng)
    new[:40] = known[100:140]
    known, new = (np.column_stack([own, rng.normal(size=(len(own), 3)).round(3)]) for own in (known, new))
    new[:40:8, 0] = np.nan  # These five may be missed.
    found = shared_rows(new, known, np.arange(200))
    assert sum(found.get(row) == 100 + row for row in range(40)) >= 35
    assert len(found.keys() - range(40)) <= 0.1 * len(found)


@pytest.mark.parametrize(("n_known", "n_new"), [(30, 1), (200, 150), (1500, 600)])
@pytest.mark.parametrize("is_healthy", [False, True])
def test_strangers_are_not_matched(n_known, n_new, is_healthy):
    for rng in map(np.random.default_rng, range(3 if n_known > 1000 else 40)):
        known, new = people(n_known, rng), people(n_new, rng, is_healthy)
        assert shared_rows(new, known, np.arange(n_known)) == {}
        assert shared_rows(new[:, [0, 1, 3]], known[:, [0, 1, 3]], np.arange(n_known)) == {}
