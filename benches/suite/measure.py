"""Wall time and peak memory."""

import os
import re
import signal
import subprocess
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from .case import PEAK, TIME, Failure, Figures, Trial, expect

SAMPLE_S = 0.05
# No command takes this long unless it hangs.
COMMAND_PATIENCE_S = 600


def ms_since(began: float) -> float:
    return 1000 * (time.perf_counter() - began)


def descendants(pid: int) -> list[int]:
    children: list[int] = []
    with suppress(OSError):
        for thread in os.listdir(f"/proc/{pid}/task"):
            with suppress(OSError):
                children += map(int, Path(f"/proc/{pid}/task/{thread}/children").read_text().split())
    return children + [below for child in children for below in descendants(child)]


def status_kib(pid: int, field: str) -> int:
    """0 once the process has ended."""
    with suppress(OSError):
        if found := re.search(rf"^{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text(), re.MULTILINE):
            return int(found[1])
    return 0


class Memory:
    """The most that a process and its descendants have had resident together.

    Their sum is sampled, so a brief peak can be missed. The peak of any single one is the kernel's own count.
    """

    def __init__(self, pid: int, counts_itself: bool = True) -> None:
        self.pid = pid
        self.counts_itself = counts_itself
        self.peak_kib = 0
        self.ended = threading.Event()
        self.thread = threading.Thread(target=self.follow)

    def __enter__(self) -> Self:
        self.thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.ended.set()
        self.thread.join()
        self.sample()

    def follow(self) -> None:
        while not self.ended.wait(SAMPLE_S):
            self.sample()

    def sample(self) -> None:
        pids = [self.pid] * self.counts_itself + descendants(self.pid)
        together = sum(status_kib(pid, "VmRSS") for pid in pids)
        self.peak_kib = max(self.peak_kib, together, *(status_kib(pid, "VmHWM") for pid in pids))

    @property
    def peak_mb(self) -> float:
        return self.peak_kib * 1024 / 1e6


@dataclass
class Done:
    figures: Figures
    # The file that took standard output.
    output: Path

    @property
    def text(self) -> str:
        return self.output.read_text(encoding="utf-8")


def timed(trial: Trial, *arguments: object, program: Path | None = None) -> Done:
    """Runs the player, or another program, to its end. It must succeed."""
    output, log, peak = (trial.folder / name for name in ("stdout", "stderr", "peak"))
    # The kernel counts a parent's memory towards its child's peak, so the parent must be far smaller than Python.
    command = ["time", "--format=%M", f"--output={peak}", str(program or trial.player), *map(str, arguments)]
    with output.open("wb") as out, log.open("wb") as err:
        began = time.perf_counter()
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=out, stderr=err, cwd=trial.folder)
        with process, Memory(process.pid, counts_itself=False) as memory, Deadline(process.pid, COMMAND_PATIENCE_S):
            status = process.wait()
            spent_ms = ms_since(began)
    said = log.read_text(errors="replace").splitlines()
    errors = [line for line in said if line.startswith("error")] or said or ["it gave no reason"]
    expect(status == 0, f"status {status}: {errors[0]}")
    memory.peak_kib = max(memory.peak_kib, int(peak.read_text()))
    return Done({TIME: spent_ms, PEAK: memory.peak_mb}, output)


class Deadline:
    """Kills a process and its descendants if the block lasts too long, which ends any wait for them."""

    def __init__(self, pid: int, seconds: float) -> None:
        self.pid = pid
        self.has_passed = False
        self.timer = threading.Timer(seconds, self.kill)

    def __enter__(self) -> None:
        self.timer.start()

    def __exit__(self, *_: object) -> None:
        self.timer.cancel()
        if self.has_passed:
            raise Failure(f"it was not done after {self.timer.interval:.0f} s")

    def kill(self) -> None:
        self.has_passed = True
        for pid in [*descendants(self.pid), self.pid]:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)


def waits(times_ms: list[float]) -> Figures:
    """Of several exchanges: their sum, the median and the longest."""
    ordered = sorted(times_ms)
    return {TIME: sum(ordered), "median ms": ordered[len(ordered) // 2], "longest ms": ordered[-1]}
