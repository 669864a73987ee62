"""The Numba settings that every hot loop shares."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba


def _compiled(function: Callable[..., Any], *, fastmath: bool) -> Any:
    compile_it = partial(numba.njit, function, error_model="numpy", fastmath=fastmath)
    try:
        return compile_it(cache=True)
    except RuntimeError:  # Neither the package nor the home folder can be written, as on some cluster nodes.
        return compile_it()


# Strict arithmetic, for code whose ties and infinities matter.
exact = partial(_compiled, fastmath=False)
# Relaxed arithmetic lets loops over finite image values use vector instructions.
vectorised = partial(_compiled, fastmath=True)
