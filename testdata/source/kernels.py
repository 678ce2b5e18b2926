"""Kernels of Triton, and the launches of other Python libraries."""
import torch
import triton
import triton.language as tl
from cuda.bindings import driver
from cuda.core import LaunchConfig, launch
from cupyx import jit
from torch.utils.cpp_extension import load_inline


@triton.jit
def once(x: tl.tensor, n: int, BLOCK: tl.constexpr) -> None:
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(x + at, 0, mask=at < n)


@triton.jit
def unmasked(x: tl.tensor, BLOCK: tl.constexpr) -> None:
    tl.store(x + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK), 0)


def clear(x: torch.Tensor, n: int) -> None:
    once[(triton.cdiv(n, 512),)](x, n, BLOCK=512)  # want <<<cdiv(n, 512), 128, ?>>> ok
    once[(min(triton.cdiv(n, 512), 1024),)](x, n, BLOCK=512)  # want <<<min(cdiv(n, 512), 1024), 128, ?>>> unknown coverage
    unmasked[(triton.cdiv(n, 512),)](x, BLOCK=512)  # want <<<cdiv(n, 512), 128, ?>>> unknown out-of-bounds


@triton.jit
def product(a: tl.tensor, b: tl.tensor, depth: int, SIDE: tl.constexpr) -> None:
    tile = tl.arange(0, SIDE)[:, None] * SIDE + tl.arange(0, SIDE)[None, :]
    total = tl.zeros((SIDE, SIDE), tl.float32)
    for step in range(0, depth):
        total += tl.dot(tl.load(a + step + tile), tl.load(b + step + tile))
    tl.store(a + tile, total)


def multiply(a: torch.Tensor, b: torch.Tensor) -> None:
    product[(1,)](a, b, 64, SIDE=256, num_stages=4)  # want <<<1, 128, ?>>> unknown dynamic-smem
    product[(1,)](a, b, 64, SIDE=32, num_stages=4)  # want <<<1, 128, ?>>> ok


def plain(x: tl.tensor) -> None:
    pass


wrapped = triton.jit(plain)
raw = jit.rawkernel()(plain)


def other_forms(x: torch.Tensor, kernel: object, stream: object) -> None:
    wrapped[(1, 70000)](x)  # want <<<1 x 70000, 128, ?>>> refused grid-size
    raw((1,), (2048,), (x,))  # want <<<1, 2048>>> refused block-size
    launch(stream, LaunchConfig(grid=4, block=(64, 32)), kernel, x)  # want <<<4, 64 x 32>>> refused block-size
    driver.cuLaunchKernel(kernel, 4, 1, 1, 64, 32, 1, 0, stream, x, 0)  # want <<<4, 64 x 32>>> refused block-size


load_inline("inline", "", cuda_sources="""
__global__ void inlined(float* x) {}
void start(float* x) {
  inlined<<<1, 4096>>>(x);  // want <<<1, 4096>>> refused block-size
}
""")


@triton.jit
def half_masked(x: tl.tensor, y: tl.tensor, n: int, BLOCK: tl.constexpr) -> None:
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(y + at, tl.load(x + at, mask=at < n))


def copy(x: torch.Tensor, y: torch.Tensor, n: int) -> None:
    half_masked[(triton.cdiv(n, 512),)](x, y, n, BLOCK=512)  # want <<<cdiv(n, 512), 128, ?>>> unknown out-of-bounds
