"""Classes as an outcome, with their figures of merit and the intervals of those."""
