import numpy as np
import pytest
from helpers import design_of

from brainkin.evaluation.out_of_fold import FoldResult, OutOfFold, Votes
from brainkin.outcomes.classes.clinical import band_for, bands_of


def test_a_band_gives_the_chance_for_its_own_class_and_strength():
    """One person in six is ill, and the shares are those of equal classes. So Bayes' rule gives the truth."""
    rng = np.random.default_rng(0)
    classes = (rng.random(30_000) < 1 / 6) * 1
    ill = 1 / (1 + np.exp(-(rng.normal(size=len(classes)) + classes - 0.5)))
    shares = np.column_stack([1 - ill, ill])
    fold = FoldResult(0, 0, list(range(len(classes))), Votes(shares.argmax(axis=1), shares))
    bands = bands_of(OutOfFold(design_of(classes), [fold]))
    for share in (0.55, 0.7):
        assert band_for(bands, 1, share).right.value == pytest.approx(share / (share + 5 * (1 - share)), abs=0.04)
        assert band_for(bands, 0, share).right.value == pytest.approx(5 * share / (5 * share + 1 - share), abs=0.04)
    assert band_for(bands, 2, 0.6) is None
    assert band_for([band for band in bands if band.most_share < 0.8], 1, 0.9) is None
