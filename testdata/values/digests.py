"""Runs each of cases.json on a GPU, from the inputs that gpucfg makes up, and writes digests of its buffers.

usage: digests.py cases.json digests.json
It needs CuPy, NumPy and ptxas.
"""

import json
import re
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path
from typing import Any

import cupy as cp
import numpy as np

TYPES = {"f16": np.float16, "f32": np.float32, "i16": np.int16, "i32": np.int32, "u8": np.uint8, "u32": np.uint32, "u64": np.uint64}


def made_up(buffer: int, dtype: Any, count: int, below: int) -> np.ndarray:
    """The twin of ir.BufferBase and simt's contents.element."""
    base = ((9 + buffer) << 40) + (1 << 39)
    x = np.uint64(base) + np.arange(count, dtype=np.uint64) * np.uint64(np.dtype(dtype).itemsize)
    x = (x ^ x >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ x >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    x ^= x >> np.uint64(31)
    if not np.issubdtype(dtype, np.floating):
        return np.array([int(hashed) * below >> 64 for hashed in x], dtype=np.uint64).astype(dtype)
    unit = ((x >> np.uint64(40)) / 2**24).astype(np.float32)
    if dtype == np.float32:
        return unit
    rebias = (127 - 15) << 10
    return (np.maximum(unit.view(np.uint32) >> 13, rebias) - rebias).astype(np.uint16).view(np.float16)


def digest(part: np.ndarray) -> float:
    """Integers must match exactly. Floats get a weighted sum, since the compiler may fuse operations."""
    if not np.issubdtype(part.dtype, np.floating):
        return zlib.crc32(part.tobytes())
    return float(f"{np.dot(part.astype(np.float64), 1 + np.arange(len(part)) * 37 % 101):.9g}")


def load(ptx: Path) -> cp.RawModule:
    # An older ptxas takes the same instructions under an older version.
    text = re.sub(r"\.version .*", ".version 8.0", ptx.read_text())
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "k.ptx").write_text(text)
        subprocess.run(["ptxas", "-arch=sm_90", "k.ptx", "-o", "k.cubin"], cwd=folder, check=True)
        module = cp.RawModule(path=f"{folder}/k.cubin")
        module.compile()
        return module


def run(module: cp.RawModule, case: dict[str, Any]) -> list[list[float]]:
    buffers: list[cp.ndarray] = []
    arguments: list[Any] = []
    for text in case["args"].split(","):
        if found := re.fullmatch(r"(\w+)\[(\d+)\](?:<(\d+))?", text):
            buffers.append(cp.asarray(made_up(len(buffers), TYPES[found[1]], int(found[2]), int(found[3] or 256))))
        arguments.append(buffers[-1] if found else np.int32(text))
    grid, block = (tuple(map(int, case[key].split("x"))) for key in ("grid", "block"))
    module.get_function(case["kernel"])(grid, block, arguments, shared_mem=case.get("dynamic_smem", 0))
    return [[digest(part) for part in np.split(buffer.get(), case["parts"] if at == 0 else 1)] for at, buffer in enumerate(buffers)]


def main(cases_path: Path, out: Path) -> None:
    cases = json.loads(cases_path.read_text())
    modules = {name: load(cases_path.resolve().parent.parent / name) for name in {case["ptx"] for case in cases}}
    rows = [f"{json.dumps(case['kernel'])}: {json.dumps(run(modules[case['ptx']], case))}" for case in cases]
    out.write_text("{\n" + ",\n".join(rows) + "\n}\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
