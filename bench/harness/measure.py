"""Runs commands in turn or at once, so that a change in the machine's speed falls on all of them alike."""
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from .setup import WORK, Jdk

MODES = ["sample", "count", "time", "lines", "graph", "exact"]


@dataclass(frozen=True)
class Settings:
    jdk: Jdk
    agent: str
    runs: int
    rounds: int | None
    workloads: list[str]
    variants: list[str]
    async_profiler: str
    service: str | None
    requests: list[str] | None
    profiles: list[str] | None
    command: str | None

    def java(self, options: str | None, *arguments: str, output: str = "profile.txt") -> list[str]:
        """A command with the agent and these options, or with None a plain one."""
        agent = [] if options is None else [f"-agentpath:{self.agent}={options},quiet,file={WORK / output}"]
        return [self.jdk.tool("java"), *agent, *arguments]

    def sampled(self, interval: str, *arguments: str, output: str = "sampled.txt") -> list[str]:
        """A command under async-profiler's sampling."""
        options = f"start,event=cpu,interval={interval},cstack=no,dot,collapsed,file={WORK / output}"
        return self.java(None, f"-agentpath:{self.async_profiler}={options}", *arguments)


@dataclass(frozen=True)
class Run:
    wall: float
    cpu: float
    stdout: str


def run(command: list[str]) -> Run:
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=out, stderr=errors, cwd=WORK).pid, 0)
        wall = time.perf_counter() - start
        out.seek(0)
        errors.seek(0)
        if status:
            sys.exit(f"{' '.join(command)[:600]} failed:\n{out.read()[-2000:]}{errors.read()[-2000:]}")
        return Run(wall, usage.ru_utime + usage.ru_stime, out.read())


def interleaved(commands: dict[str, list[str]], runs: int) -> dict[str, list[Run]]:
    results: dict[str, list[Run]] = {name: [] for name in commands}
    for turn in range(runs):
        for name in sorted(commands, key=list(commands).index, reverse=turn % 2 == 1):
            results[name].append(run(commands[name]))
    return results


def at_once(commands: dict[str, list[str]], runs: int) -> dict[str, list[Run]]:
    with ThreadPoolExecutor(len(commands)) as pool:
        turns = [list(pool.map(run, commands.values())) for _ in range(runs)]
    return {name: [turn[index] for turn in turns] for index, name in enumerate(commands)}


def with_spread(figure: str, values: list[float]) -> str:
    """Adds half the range of the values, as a share of their median."""
    spread = (max(values) - min(values)) / 2 / statistics.median(values)
    return f"{figure} ±{spread:.0%}" if len(values) > 1 else figure


def print_table(title: str, header: list[str], rows: list[list[str]]) -> None:
    print(f"\n{title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(row) + " |", flush=True)
