"""Compares JVMs that take short turns, one at a time.

A shared machine changes speed from second to second, and the JIT compiles each JVM differently. So each variant has
several JVMs (forks), every round of turns has a new order, and the error comes from how far the forks disagree.
"""
import math
import os
import random
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, mean, median, variance
from typing import TypeVar

from .setup import WORK

# A JVM is warm once its compilers take less than this share of its CPU time.
QUIET_JIT = 0.05
# The share of a core under which a JVM is idle. Its periodic threads and a sampler take a few per cent.
IDLE = 0.2
# Seconds. Long beside refilling the caches, and short beside the machine's moods.
SLICE = 0.05
# They take up to 600 MB each.
MOST_JVMS = 24


class Fork:
    def __init__(self, command: list[str], **streams: int) -> None:
        self.process = subprocess.Popen(command, cwd=WORK, text=True, bufsize=1, stderr=subprocess.DEVNULL, **streams)
        self.compilers: dict[str, int] = {}

    def work(self) -> None:
        raise NotImplementedError

    def cpu(self) -> float:
        """Seconds on all its threads, by the clock that clock_getcpuclockid(3) names."""
        return time.clock_gettime(~self.process.pid << 3 | 2)

    def compiling(self) -> float:
        """The same for the JIT's threads, which come and go."""
        for task in Path(f"/proc/{self.process.pid}/task").iterdir():
            try:
                if "CompilerThre" in (task / "comm").read_text():
                    self.compilers[task.name] = int((task / "schedstat").read_text().split()[0])
            except OSError:
                continue
        return sum(self.compilers.values()) / 1e9

    def resident_mb(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmRSS:")[2].split()[0]) / 1024

    def signal(self, number: int) -> None:
        """Unlike `send_signal`, this leaves an ended process unreaped, so that its clock can be read."""
        os.kill(self.process.pid, number)

    def has_ended(self) -> bool:
        return os.waitid(os.P_PID, self.process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None

    def run_for(self, seconds: float) -> float:
        """Returns the CPU time that it used."""
        before = self.cpu()
        self.signal(signal.SIGCONT)
        time.sleep(seconds)
        self.signal(signal.SIGSTOP)
        return self.cpu() - before

    def wait_until_idle(self) -> None:
        while True:
            before = self.cpu()
            time.sleep(0.1)
            if self.cpu() - before < IDLE * 0.1:
                return

    def warm_up(self, turns: int) -> None:
        """In batches of this many turns."""
        self.signal(signal.SIGCONT)
        while True:
            cpu, compiling = self.cpu(), self.compiling()
            for _ in range(turns):
                self.work()
            self.wait_until_idle()
            if self.compiling() - compiling < QUIET_JIT * (self.cpu() - cpu):
                return

    def turn(self) -> float:
        """A late compilation belongs to the warm-up, and must not run on into the next JVM's turn."""
        compiling, cpu = self.compiling(), self.cpu()
        self.work()
        cpu = self.cpu() - cpu
        if (compiling := self.compiling() - compiling) > QUIET_JIT * cpu:
            self.wait_until_idle()
        return cpu - compiling


SomeFork = TypeVar("SomeFork", bound=Fork)


@contextmanager
def started(flags: dict[str, list[str]], forks: int, start: Callable[[list[str]], SomeFork]) -> Iterator[dict[str, list[SomeFork]]]:
    """They are stopped at once, until `in_slices` or `warm_costs` lets them run."""
    with ExitStack() as endings:
        running: dict[str, list[SomeFork]] = {name: [] for name in flags}
        for name in list(flags) * forks:
            running[name].append(fork := start(flags[name]))
            endings.callback(fork.process.kill)
            fork.signal(signal.SIGSTOP)
        yield running


def batch_sizes(variants: int, forks: int) -> list[int]:
    """How many forks of each variant to have at once, time after time."""
    batches = math.ceil(forks / max(MOST_JVMS // variants, 1))
    return [len(range(first, forks, batches)) for first in range(batches)]


def joined(batches: list[dict[str, list[float]]]) -> dict[str, list[float]]:
    """As if the machine had kept the speed that it had for the first."""
    speeds = [geometric_mean(cost for forks in batch.values() for cost in forks) for batch in batches]
    return {name: [cost / speed * speeds[0] for batch, speed in zip(batches, speeds) for cost in batch[name]] for name in batches[0]}


def in_slices(running: dict[str, list[SomeFork]], is_done: Callable[[SomeFork], bool]) -> dict[str, list[float]]:
    """The CPU time of work that cannot be repeated, such as a start. Each fork runs until it is done and idle."""
    batches = []
    for forks in zip(*running.values()):
        before, busy = [fork.cpu() for fork in forks], list(forks)
        while busy:
            for fork in random.sample(busy, len(busy)):
                if fork.run_for(SLICE) < IDLE * SLICE and is_done(fork):
                    busy.remove(fork)
        batches.append({name: [fork.cpu() - cpu] for name, fork, cpu in zip(running, forks, before)})
    return joined(batches)


def warm_costs(running: dict[str, list[SomeFork]], warm_up_turns: int, turns: int) -> dict[str, list[float]]:
    """Each fork's cost is its mean turn but for the extremes, once each round is scaled to the machine's usual speed."""
    forks = [fork for some in running.values() for fork in some]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(lambda fork: fork.warm_up(warm_up_turns), random.sample(forks, len(forks))))
    rounds = [{fork: fork.turn() for fork in random.sample(forks, len(forks))} for _ in range(turns)]
    speeds = [geometric_mean(costs.values()) for costs in rounds]

    def cost(fork: Fork) -> float:
        # A median would have a collection in it or not, by chance.
        return mean(sorted(costs[fork] / speed for costs, speed in zip(rounds, speeds))[1:-1]) * median(speeds)

    return {name: list(map(cost, some)) for name, some in running.items()}


@dataclass(frozen=True)
class Ratios:
    """Of each variant's cost to the plain JVM's, as logarithms, and the variance of each."""
    logs: dict[str, float]
    variance: float

    @staticmethod
    def of(costs: dict[str, list[float]]) -> "Ratios":
        logs = {name: [math.log(cost) for cost in forks] for name, forks in costs.items()}
        pooled = mean(map(variance, logs.values())) * 2 / len(logs["plain"])
        return Ratios({name: mean(forks) - mean(logs["plain"]) for name, forks in logs.items()}, pooled)

    @staticmethod
    def mean(parts: list["Ratios"]) -> "Ratios":
        logs = {name: mean(part.logs[name] for part in parts) for name in parts[0].logs}
        return Ratios(logs, mean(part.variance for part in parts) / len(parts))

    def error(self) -> float:
        """Two standard errors of a ratio, as a share of it."""
        return 2 * math.sqrt(self.variance)

    def column(self) -> list[str]:
        return [*(f"{math.exp(log):.2f}" for log in self.logs.values()), f"±{self.error():.1%}"]


def print_forks(what: str, costs: dict[str, list[float]]) -> None:
    plain = geometric_mean(costs["plain"])
    print(f"\n{what}: {plain:.3f} s when plain. Each fork over that:", file=sys.stderr)
    for name, forks in costs.items():
        print(f"  {name}:", *(f"{cost / plain:.2f}" for cost in sorted(forks)), file=sys.stderr)


def rows(names: list[str], columns: list[list[str]]) -> list[list[str]]:
    return [list(row) for row in zip([*names, "error"], *columns)]
