"""Each way to launch a kernel from Python."""
import math

import cupy
import triton
from cutlass import cute
from numba import cuda

from ops.common import WIDTH, blocks_for


@triton.jit
def plain(x: cupy.ndarray, n: int, BLOCK: triton.language.constexpr) -> None:
    pass


@triton.autotune(configs=[triton.Config({"BLOCK": 64}, num_warps=w) for w in (2, 8)], key=["n"])
@triton.jit
def tuned(x: cupy.ndarray, n: int, BLOCK: triton.language.constexpr) -> None:
    pass


@cute.kernel
def copy(x: cupy.ndarray) -> None:
    pass


@cuda.jit
def scale(x: cupy.ndarray) -> None:
    pass


raw = cupy.RawKernel("", "raw")


def with_triton(x: cupy.ndarray, n: int) -> None:
    plain[(triton.cdiv(n, 1024),)](x, n, BLOCK=1024)  # want <<<cdiv(n, 1024), 128, ?>>> ok
    plain[lambda meta: (triton.cdiv(n, meta["BLOCK"]), 2)](x, n, BLOCK=256, num_warps=8)  # want <<<cdiv(n, 256) x 2, 256, ?>>> ok
    tuned[lambda meta: (triton.cdiv(n, meta["BLOCK"]),)](x, n)  # want <<<cdiv(n, 64), 32 * num_warps, ?>>> ok
    plain[(n,)](x, n, BLOCK=64, num_warps=64)  # want <<<n, 2048, ?>>> refused block-size


def from_shapes(x: cupy.ndarray) -> None:
    batch, rows = x.shape
    plain[(rows, batch)](x, rows, BLOCK=64)  # want <<<rows x batch, 128, ?>>> unknown
    if batch > 65535:
        raise ValueError("the batch is too large")
    plain[(rows, batch)](x, rows, BLOCK=64)  # want <<<rows x batch, 128, ?>>> ok


def with_numba(x: cupy.ndarray, n: int) -> None:
    scale[blocks_for(n, WIDTH), WIDTH](x)  # want <<<cdiv(n, 96), 96>>> ok
    scale[(math.ceil(n / 16), 3), (16, 16), 0, 64](x)  # want <<<cdiv(n, 16) x 3, 16 x 16, 64>>> ok
    scale[n // 64, 64](x)  # want <<<n // 64, 64>>> unknown coverage


def with_cupy(x: cupy.ndarray, n: int) -> None:
    assert n <= 1024
    raw((5,), (n,), (x,), shared_mem=4 * n)  # want <<<5, n, 4 * n>>> ok


def no_launch(table: dict, n: int) -> object:
    return table[n, 2](n)


def padded(x: cupy.ndarray, n: int) -> None:
    x = cupy.pad(x, 64)
    size = x.shape[0]
    scale[size // 64, 64](x)  # want <<<size // 64, 64>>> unknown


@cute.jit
def with_cute(x: cupy.ndarray, n: int) -> None:
    copy(x).launch(grid=[n, 1, 1], block=[64, 2, 1])  # want <<<n, 64 x 2>>> ok


def clamped(x: cupy.ndarray, n: int) -> None:
    scale[5, 64](x, cupy.clamp(n, 0.5, 8))  # want <<<5, 64>>> ok
