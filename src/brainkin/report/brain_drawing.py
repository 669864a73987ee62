"""Draw a map over slices of the template."""

from typing import TYPE_CHECKING

import numpy as np

from brainkin.mri.images.volume import Volume
from brainkin.mri.maps.export import likeness_image, template_image
from brainkin.mri.maps.space import Space

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.image import AxesImage

# A slab that is thinner than this is shown only face on.
THIN_MM = 20
GAP_PIXELS = 4


def views_of(template: Volume) -> list[int]:
    return views_across(np.multiply(template.data.shape, template.spacing))


def views_across(sides: np.ndarray) -> list[int]:
    """The axes along which a box with these sides, in millimetres, is worth looking."""
    return [axis for axis in range(3) if np.delete(sides, axis).min() >= THIN_MM] or [int(sides.argmin())]


def draw_map(
    axes: Axes, template: Volume, values: Volume, through: np.ndarray, limit: float, order: int = 0
) -> AxesImage:
    """Sagittal, coronal and axial slices side by side, through a point in millimetres. Zero is transparent."""
    views = views_of(template)
    height = max(template.data.shape[1 if axis == 2 else 2] for axis in views)
    voxel = np.rint(np.linalg.solve(template.affine, [*through, 1])[:3]).clip(0, np.subtract(template.data.shape, 1))
    layers = []
    for axis in views:
        plane = template.cut(
            tuple(slice(int(at), int(at) + 1) if own == axis else slice(0, None) for own, at in enumerate(voxel))
        )
        shown = values.at(plane.points(), order).reshape(plane.data.shape) * (plane.data > 0)
        both = np.stack([plane.data, shown]).squeeze(axis + 1).swapaxes(1, 2)
        spare = height - both.shape[1]
        layers.append(np.pad(both, ((0, 0), (spare // 2, spare - spare // 2), (0, GAP_PIXELS))))
    grey, colour = np.concatenate(layers, axis=2)[..., :-GAP_PIXELS]
    axes.imshow(grey, cmap="gray", origin="lower", interpolation="bilinear")
    axes.set_axis_off()
    opacity = 0.9 * np.clip(2 * np.abs(colour) / limit, 0, 1)
    return axes.imshow(
        colour, cmap="coolwarm", vmin=-limit, vmax=limit, alpha=opacity, origin="lower", interpolation="nearest"
    )


def draw_likeness(axes: Axes, likeness: np.ndarray, number: int, space: Space) -> None:
    """How much each place speaks for one class. The strongest few are saturated, so that the many faint ones show."""
    image = likeness_image(likeness[[number]], space)
    values = Volume(image.data[..., 0], image.affine)
    draw_map(
        axes, template_image(space), values, peak_of(values), np.quantile(np.abs(likeness[number]), 0.99) or 1, order=1
    )


def peak_of(values: Volume) -> np.ndarray:
    """Where it is furthest from zero, in millimetres."""
    return (values.affine @ [*np.unravel_index(np.abs(values.data).argmax(), values.data.shape)[:3], 1])[:3]
