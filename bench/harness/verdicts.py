"""Scores the findings, `diff` and `growth` on the corpus."""
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .corpus import ASIDE, BUGS, ORDINARY, WORKLOADS, Bug
from .measure import print_table
from .setup import BENCH, Jdk, maven, program

METHOD = re.compile(r"\b[A-Z][\w$]*\.(?!java\b)[a-z<][\w$<>]*")
ORDERS = {"constant": 0, "log n": 0, "linear": 1, "n log n": 1, "quadratic": 2, "cubic": 3}
# A question, whether it was answered rightly, and the answer.
Score = tuple[str, bool, str]


def names(text: str, methods: str) -> bool:
    return any(re.search(rf"(?<![A-Za-z]){re.escape(method)}(?![A-Za-z])", text) for method in methods.split())


@dataclass(frozen=True)
class Judge:
    jdk: Jdk
    command: str
    profiles: Path

    def say(self, *arguments: str | Path) -> str:
        done = subprocess.run([self.command, *arguments], capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{arguments} failed:\n{done.stderr}")
        return done.stdout

    def driver(self, name: str, jars: str, built_with: str) -> list[str]:
        """The arguments of `java`, without the size."""
        source = BENCH / f"corpus/{name.replace('.', '/')}.java"
        classes = self.jdk.compile(name, [source], [maven(it) for it in built_with.split()]).split(":")[-1]
        return ["-cp", ":".join([*map(maven, jars.split()), classes]), name]

    def release(self, bug: Bug, version: str) -> list[str]:
        return self.driver(f"bugs.{bug.driver}", bug.jars.replace("{}", version), bug.jars.replace("{}", bug.slow))

    def recorded(self, name: str, java: list[str]) -> Path:
        file = self.profiles / f"{name}.json"
        if not file.exists():
            self.say("run", "-o", file, "--", self.jdk.tool("java"), *java)
        return file

    def pair(self, bug: Bug) -> list[Path]:
        releases = {"slow": bug.slow, "fixed": bug.fixed}
        return [self.recorded(f"{bug.driver}-{side}", [*self.release(bug, version), str(bug.size)]) for side, version in releases.items()]

    def findings(self, profile: Path) -> list[str]:
        found = re.findall(r"(?m)^  \d\. (.*(?:\n {5}(?!More: ).*)*)", self.say("report", profile))
        return [" ".join(it.split()) for it in found]

    def healthy(self, profile: Path) -> Score:
        faults = [it for it in self.findings(profile) if not it.startswith("Where the time goes")]
        return "A healthy run is not faulted", not faults, " ".join(faults)

    def of_findings(self, bug: Bug) -> Iterator[Score]:
        slow, fixed = self.pair(bug)
        first = [*self.findings(slow), "no finding"][0]
        yield "The first finding names the culprit", names(first, bug.culprits), first
        yield self.healthy(fixed)

    def of_diff(self, bug: Bug) -> Iterator[Score]:
        slow, fixed = self.pair(bug)
        for verdict, files in ("slower", (fixed, slow)), ("faster", (slow, fixed)):
            said = self.say("diff", *files)
            first = next((line for line in said.splitlines() if set(METHOD.findall(line)) - {f"{bug.driver}.main"}), "")
            opening = [*re.findall("slower|faster", said.lower()), "neither"][0]
            yield f"diff says {verdict}, and names it first", opening == verdict and names(first, bug.culprits), f"{opening}: {first}"

    def of_growth(self, bug: Bug) -> Iterator[Score]:
        """Gives it three sizes, and a fourth if it asks."""
        for version, order in zip((bug.slow, bug.fixed), bug.orders, strict=True):
            for parts in ((8, 4, 2), (8, 4, 2, 1)) if order else ():
                sizes = ",".join(str(bug.size // part) for part in parts)
                said = self.say("growth", "--sizes", sizes, "--", self.jdk.tool("java"), *self.release(bug, version), "{}")
                verdict = " ".join(said.split("\n\n")[0].split())
                if "one more size" not in verdict:
                    break
            if order:
                claimed = ORDERS.get([*re.findall("|".join(ORDERS), verdict), ""][0])
                yield "growth gives the order", claimed == order and (order == 1 or names(verdict, bug.culprits)), f"{version}: {verdict}"

    def scores(self, subjects: list[str], drivers: set[str]) -> Iterator[tuple[str, Score]]:
        for bug in (it for it in BUGS if it.driver in drivers):
            yield from ((bug.driver, score) for subject in subjects for score in getattr(self, f"of_{subject}")(bug))
        if "findings" in subjects:
            for name, jars, size in (it for it in ORDINARY if it[0] in drivers):
                yield name, self.healthy(self.recorded(name, [*self.driver(f"ordinary.{name}", jars, jars), str(size)]))
            for name in sorted(drivers & set(WORKLOADS)):
                yield name, self.healthy(self.recorded(name, program(self.jdk, name, WORKLOADS[name])))


def print_scores(judge: Judge, subjects: list[str], parts: list[str]) -> None:
    drivers = {*(bug.driver for bug in BUGS), *(name for name, _, _ in ORDINARY), *WORKLOADS}
    for part in parts:
        marks: dict[str, list[bool]] = {}
        for driver, (question, is_right, answer) in judge.scores(subjects, ASIDE if part == "aside" else drivers - ASIDE):
            marks.setdefault(question, []).append(is_right)
            if not is_right:
                print(f"Missed, {driver}: {question}: {answer}", flush=True)
        title = "The part set aside" if part == "aside" else "The part that the rules were tuned on"
        print_table(title, ["", "Right", "Of"], [[question, str(sum(them)), str(len(them))] for question, them in marks.items()])
