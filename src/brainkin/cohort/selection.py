"""Which rows meet the conditions under `select`."""

import numpy as np

from brainkin.config.settings import Condition, Range
from brainkin.tables import cells as text
from brainkin.tables.table import Table


def reasons_to_skip(table: Table, conditions: dict[str, Condition]) -> list[str]:
    """For each row, the first condition that it fails, or ""."""
    reasons = [""] * len(table)
    for name, condition in conditions.items():
        column = table[name]
        if isinstance(condition, Range):
            remaining = [row for row, reason in enumerate(reasons) if not reason]
            values = column.take(np.array(remaining, int)).numbers()
            failing = [row for row, value in zip(remaining, values, strict=True) if not condition.holds(value)]
        else:
            column = column.labelled(condition)
            allowed = {text.token(value) for value in condition}
            failing = [row for row, value in enumerate(column.tokens) if value not in allowed]
        for row in failing:
            reasons[row] = reasons[row] or f"not selected: {column.name} is {column.cells[row] or 'missing'}"
    return reasons
