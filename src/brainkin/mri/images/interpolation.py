"""Trilinear interpolation. It gives SciPy's numbers, several times as fast."""

import numpy as np

from brainkin.common.compiled import exact


def on_grid(data: np.ndarray, to_source: np.ndarray, shape: tuple[int, ...], mode: str) -> np.ndarray:
    """Beyond the image lie its edge values if `mode` is "nearest", and zeros if it is "grid-constant"."""
    out = np.empty(shape, np.float32)
    _fill_grid(_plain(data), np.ascontiguousarray(to_source, float), mode != "nearest", out)
    return out


def at_voxels(data: np.ndarray, voxels: np.ndarray) -> np.ndarray:
    """At (3, n) positions, with zeros beyond the image."""
    out = np.empty(voxels.shape[1], np.float32)
    _fill_points(_plain(data), np.ascontiguousarray(voxels, float), True, out)
    return out


def _plain(data: np.ndarray) -> np.ndarray:
    """Every other kind of array would be compiled for afresh."""
    return np.require(data, np.float32, ["C", "W"])


@exact
def _fill_grid(data: np.ndarray, to_source: np.ndarray, fades: bool, out: np.ndarray) -> None:
    line = np.empty((3, out.shape[2]))
    for i in range(out.shape[0]):
        for j in range(out.shape[1]):
            for k in range(out.shape[2]):
                line[0, k], line[1, k], line[2, k] = moved(to_source, i, j, k)
            _fill_points(data, line, fades, out[i, j])


@exact
def _fill_points(data: np.ndarray, voxels: np.ndarray, fades: bool, out: np.ndarray) -> None:
    for at in range(len(out)):
        value = value_and_slopes(data, voxels[0, at], voxels[1, at], voxels[2, at])[0]
        if fades:
            for axis in range(3):
                beyond = max(-voxels[axis, at], voxels[axis, at] - data.shape[axis] + 1)
                value *= min(max(1 - beyond, 0.0), 1.0)
        out[at] = value


@exact
def moved(affine: np.ndarray, i: float, j: float, k: float) -> tuple[float, float, float]:
    return (
        affine[0, 3] + affine[0, 0] * i + affine[0, 1] * j + affine[0, 2] * k,
        affine[1, 3] + affine[1, 0] * i + affine[1, 1] * j + affine[1, 2] * k,
        affine[2, 3] + affine[2, 0] * i + affine[2, 1] * j + affine[2, 2] * k,
    )


@exact
def value_and_slopes(data: np.ndarray, x: float, y: float, z: float) -> tuple[float, float, float, float]:
    """A point outside the image is moved onto its edge."""
    (x0, x1, u), (y0, y1, v), (z0, z1, w) = _cell(x, data.shape[0]), _cell(y, data.shape[1]), _cell(z, data.shape[2])
    a, da = _between(data[x0, y0, z0], data[x0, y0, z1], w)
    b, db = _between(data[x0, y1, z0], data[x0, y1, z1], w)
    c, dc = _between(data[x1, y0, z0], data[x1, y0, z1], w)
    d, dd = _between(data[x1, y1, z0], data[x1, y1, z1], w)
    (near, near_y), (far, far_y) = _between(a, b, v), _between(c, d, v)
    value, along_x = _between(near, far, u)
    along_z = _between(_between(da, db, v)[0], _between(dc, dd, v)[0], u)[0]
    return value, along_x, _between(near_y, far_y, u)[0], along_z


@exact
def _cell(at: float, side: int) -> tuple[np.uint64, np.uint64, float]:
    at = min(max(at, 0.0), side - 1.0)
    low = max(int(at), 0)
    return np.uint64(low), np.uint64(min(low + 1, side - 1)), at - low


@exact
def _between(low: float, high: float, share: float) -> tuple[float, float]:
    rise = np.float64(high) - np.float64(low)
    return low + share * rise, rise
