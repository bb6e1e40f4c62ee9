"""Array types, and the decorator for compiled loops."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Words = NDArray[np.uint32]
Hashes = NDArray[np.uint64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Array = NDArray[Any]

_F = TypeVar("_F", bound=Callable[..., Any])


def kernel(function: _F) -> _F:
    """Compile on first use and keep the result on disk. A kernel runs without the GIL."""
    return cast(_F, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def inline(function: _F) -> _F:
    """A step of a kernel's inner loop, which can become vector code only if no call is left in it."""
    return cast(_F, numba.njit(cache=True, forceinline=True, error_model="numpy")(function))


def reordering(function: _F) -> _F:
    """A kernel whose sums of floats may be taken in any order, which lets them become vector code."""
    return cast(_F, numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc"})(function))
