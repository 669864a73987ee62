"""A DataFrame's columns as numbers, by the rules that a study reads its tables with."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from brainkin.features.encoding import encode, is_numeric, levels_of, unreadable
from brainkin.tables.cells import POINT
from brainkin.tables.table import Column


@dataclass(frozen=True)
class Encoding:
    names: list[str]
    levels: list[list[str]]  # for each column, [""] if it holds numbers

    @classmethod
    def of(cls, frame: pd.DataFrame) -> Encoding:
        """A categorical column is a category, and so is text, unless it is mostly numbers."""
        names = list(map(str, frame.columns))
        columns = zip(_columns(frame.to_numpy(object), names), frame.dtypes, strict=True)
        return cls(names, [levels_of(own, kind == "category" or not is_numeric(own)) for own, kind in columns])

    @property
    def feature_of_column(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.levels)), list(map(len, self.levels)))

    def numbers(self, cells: np.ndarray, known: np.ndarray | None) -> np.ndarray:
        """`known` are the training rows' numbers, if these rows are new."""
        blocks, owners = [], self.feature_of_column
        for at, (column, levels) in enumerate(zip(_columns(cells, self.names), self.levels, strict=True)):
            blocks.append(encode(column, levels, None if known is None else known[:, owners == at].astype(float)))
            # No error, since in cross-validation a rare value is often absent from the training rows.
            if levels != [""] and (strangers := unreadable(column, levels)):
                blocks[-1][list(strangers)] = np.nan
                warnings.warn(f"{next(iter(strangers.values()))}. Such values count as missing.", stacklevel=2)
        return np.hstack(blocks)


def has_text(X: Any) -> bool:
    return isinstance(X, pd.DataFrame) and not all(map(pd.api.types.is_numeric_dtype, X.dtypes))


def _columns(cells: np.ndarray, names: list[str]) -> list[Column]:
    places, written = [f"row {row}" for row in range(len(cells))], np.where(pd.isna(cells), "", cells)
    return [Column.of(name, list(map(str, own)), places, POINT) for name, own in zip(names, written.T, strict=True)]
