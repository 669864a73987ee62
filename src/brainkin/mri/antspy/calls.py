"""Ask `envs/run_ants.py` for a result, through files."""

import atexit
import json
import subprocess
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from brainkin.common.paths import bundled
from brainkin.mri.antspy import environment
from brainkin.mri.images.volume import Volume


def call(task: str, images: dict[str, Volume], *, seed: int = 1, **options: Any) -> dict[str, np.ndarray]:
    """The images are upright, and the options are ANTsPy's. The script says what each task takes and gives."""
    given: dict[str, Any] = {}
    for name, image in images.items():
        given |= {name: image.data, f"{name}_spacing": image.spacing, f"{name}_origin": image.affine[:3, 3]}
    script = _script()
    assert script.stdin and script.stdout
    # A folder for each call, since ANTs globs its prefix and leaves files behind.
    with tempfile.TemporaryDirectory(prefix="brainkin-ants-") as folder:
        np.savez(Path(folder) / "given.npz", **given)
        try:
            request = {"task": task, "folder": folder, "seed": seed, "options": options}
            print(json.dumps(request), file=script.stdin, flush=True)
            if not (reply := script.stdout.readline()):
                raise RuntimeError(f"ANTs stopped with status {script.wait()}")
        except BaseException:  # Its late reply would pass for the next call's.
            script.kill()
            _script.cache_clear()
            raise
        if error := json.loads(reply)["error"]:
            raise RuntimeError(f"ANTs failed: {error}")
        with np.load(Path(folder) / "found.npz") as found:
            return dict(found)


@cache
def _script() -> subprocess.Popen[str]:
    command: list[str | Path] = [environment.python(), "-I", bundled("envs/run_ants.py")]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    atexit.register(process.communicate)
    return process


def register(first: np.ndarray, second: np.ndarray, voxel_size: float) -> tuple[np.ndarray, np.ndarray]:
    """The reference engine: ANTs SyN with cross-correlation, as in the paper."""
    grid = np.diag([voxel_size] * 3 + [1.0])
    images = {"fixed": Volume(first, grid), "moving": Volume(second, grid)}
    # "SyN" would add an affine stage, "SyNCC" ignores the iterations, and the default radius is 32.
    found = call(
        "register", images, type_of_transform="SyNOnly", syn_metric="CC", syn_sampling=2, reg_iterations=(40, 20, 10)
    )
    return found["forward"], found["backward"]
