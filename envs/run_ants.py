"""The one script that runs in ANTsPy's environment. It knows nothing of brainkin.

Each line of its input is a request, as JSON. It names a folder that holds `given.npz`, and the answer is left there as
`found.npz`. A line of output then says that it is done, or what went wrong. It stays alive, as ANTs is slow to load.
"""

import json
import os
import sys
from pathlib import Path
from typing import Any

import numpy as np

# With one thread and a seed, ANTs repeats bit for bit. ITK reads this as it loads.
os.environ["ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS"] = "1"

import ants


def image(given: Any, name: str) -> Any:
    """Its physical axes are the array's own, so that results need no flip from LPS to RAS."""
    spacing, origin = (tuple(given[f"{name}_{part}"].tolist()) for part in ("spacing", "origin"))
    return ants.from_numpy(given[name].astype(np.float32), spacing=spacing, origin=origin)


def register(given: Any, folder: Path, options: dict[str, Any]) -> dict[str, np.ndarray]:
    """The linear part as a 4×4 matrix from fixed to moving points, and any fields in millimetres."""
    result = ants.registration(image(given, "fixed"), image(given, "moving"), outprefix=f"{folder}/ants-", **options)
    linear = ants.read_transform(result["fwdtransforms"][-1])
    matrix, shift, centre = linear.parameters[:9].reshape(3, 3), linear.parameters[9:], linear.fixed_parameters
    found = {"linear": np.vstack([np.column_stack([matrix, shift + centre - matrix @ centre]), [0, 0, 0, 1]])}
    if len(result["fwdtransforms"]) > 1:
        for name, path in (("forward", result["fwdtransforms"][0]), ("backward", result["invtransforms"][-1])):
            found[name] = np.ascontiguousarray(np.moveaxis(ants.image_read(path).numpy(), -1, 0), np.float32)
    return found


def n4(given: Any, _: Path, options: dict[str, Any]) -> dict[str, np.ndarray]:
    return {"corrected": ants.n4_bias_field_correction(image(given, "image"), image(given, "mask"), **options).numpy()}


def main() -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # Whatever ANTs prints must not pass for a reply.
    for request in map(json.loads, sys.stdin):
        folder, os.environ["ANTS_RANDOM_SEED"] = Path(request["folder"]), str(request["seed"])
        # ANTsPy wants tuples where JSON has lists.
        options = {key: tuple(own) if isinstance(own, list) else own for key, own in request["options"].items()}
        try:
            with np.load(folder / "given.npz") as given:
                found = {"register": register, "n4": n4}[request["task"]](given, folder, options)
            np.savez(folder / "found.npz", **found)
            error = None
        except Exception as failure:
            error = str(failure)
        print(json.dumps({"error": error}), file=replies, flush=True)


if __name__ == "__main__":
    main()
