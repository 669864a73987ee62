"""The Python interface: the two papers' classifiers as scikit-learn estimators, and a comparison of two scans."""

from brainkin.api.estimators import SmoteKnnClassifier, SSOClassifier
from brainkin.api.scans import ScanComparison, compare_scans

__all__ = ["SSOClassifier", "ScanComparison", "SmoteKnnClassifier", "compare_scans"]
