"""The Numba settings that every hot loop shares."""

import numba

# Strict arithmetic, for code whose ties and infinities matter.
exact = numba.njit(cache=True, error_model="numpy")
# Relaxed arithmetic lets loops over finite image values use vector instructions.
vectorised = numba.njit(cache=True, error_model="numpy", fastmath=True)
