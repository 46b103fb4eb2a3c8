"""The one way in which kernels are compiled."""

import os
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import platformdirs
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])
_OPTIONS: dict[str, Any] = {"cache": True, "nogil": True, "error_model": "numpy"}

# In the user's cache, compiled kernels outlive a reinstall and need no writable installation.
if "NUMBA_CACHE_DIR" not in os.environ:
    numba.config.CACHE_DIR = str(platformdirs.user_cache_path("tiepoint") / "kernels")  # type: ignore[attr-defined]


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and release the GIL while running.

    There is no fastmath: reordered sums would make scores differ between processors.
    A cached kernel does not notice edits to callees in other files, so kernels call only their neighbours.
    """
    return cast(Function, numba.njit(**_OPTIONS)(function))


def lean_kernel(function: Function) -> Function:
    """A kernel that cannot allocate, and so is spared two atomic steps for each slice that it takes."""
    return cast(Function, numba.njit(**_OPTIONS, _nrt=False)(function))  # type: ignore[call-overload]


def inline(function: Function) -> Function:
    """A small helper of kernels, compiled into its callers."""
    return cast(Function, numba.njit(inline="always", error_model="numpy")(function))


def _popcount(_typing_context: Any, value: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return numba.int64(numba.uint64), generate


popcount = cast(Callable[[Any], int], intrinsic(_popcount))


def _prefetch(_typing_context: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        builder.call(function, [address, *map(cgutils.int32_t, (0, 3, 1))])  # to read, to keep, as data

    return numba.void(array, numba.int64), generate


# Starts to bring an element, counted as in `array.flat`, into the cache. One past the end does no harm.
prefetch = cast(Callable[[Any, Any], None], intrinsic(_prefetch))
