"""Runs whole commands, start-up included, and measures what they cost."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

TIEPOINT = Path(sys.executable).with_name("tiepoint")
SAMPLING_SECONDS = 0.2  # a sample lists every process, and more often would slow what is being timed


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_megabytes: float  # of the command and its workers together, mapped files aside
    output: str

    def lines(self) -> list[dict]:
        return [json.loads(line) for line in self.output.splitlines()]

    def then(self, other: "Run") -> "Run":
        return Run(self.seconds + other.seconds, max(self.peak_megabytes, other.peak_megabytes), other.output)

    def cost(self) -> dict[str, float]:
        return {"seconds": round(self.seconds, 2), "peak_MB": round(self.peak_megabytes)}


def run(*command: object) -> Run:
    words = [str(word) for word in command]
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8", errors="replace")
    with ThreadPoolExecutor(1) as reader:
        reading = reader.submit(process.communicate)
        while not wait([reading], SAMPLING_SECONDS).done:
            with suppress(psutil.Error):  # a process ended while it was being sampled
                peak = max(peak, sum(map(_private_bytes, [process, *process.children(recursive=True)])))
    elapsed, (output, messages) = time.perf_counter() - start, reading.result()
    if process.returncode:
        raise SystemExit(f"{' '.join(words)} exited with {process.returncode}:\n{messages[-2000:]}")
    return Run(elapsed, peak / 1e6, output)


def tiepoint(*arguments: object) -> Run:
    return run(TIEPOINT, *arguments)


def warm_up() -> None:
    """Compile Tiepoint's kernels, which happens once on a machine and is no part of any figure."""
    from tiepoint.engine import sample

    with tempfile.TemporaryDirectory() as scratch:
        case = ("--case", Path(scratch, "case"))
        tiepoint("index", *sample.FOLDERS, *case)
        tiepoint("search", *sample.QUERIES, *case)
        tiepoint("groups", *case)


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def kilobytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1000


def report(name: str, figures: dict) -> None:
    print(name, json.dumps(figures), flush=True)


def _private_bytes(process: psutil.Process) -> int:
    memory = process.memory_info()
    return memory.rss - getattr(memory, "shared", 0)  # only Linux tells mapped files apart
