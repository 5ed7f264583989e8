"""Whether the times describe the plain program, with async-profiler's samples of it as the judge."""
import json
from collections import Counter, defaultdict
from itertools import combinations, product, starmap
from statistics import mean
from typing import Any

from .measure import Settings, print_table, run
from .setup import MAIN_WORKLOADS, WORK, main_class_path, program

JDK_PACKAGES = ("java.", "javax.", "jdk.", "sun.", "com.sun.", "org.xml.sax.", "org.w3c.")
SAMPLING_MODES = ("sample", "time")

Shares = dict[str, float]


def shares(weights: Counter[str]) -> Shares:
    return {name: weight / weights.total() for name, weight in weights.items()}


def by_class(methods: Shares) -> Shares:
    classes: Shares = defaultdict(float)
    for name, share in methods.items():
        classes[name.rpartition(".")[0]] += share
    return classes


def sampled(settings: Settings, arguments: list[str]) -> Shares:
    """Self time by method, with the JDK's and the JVM's frames charged to their caller."""
    run(settings.sampled("1ms", *arguments))
    weights: Counter[str] = Counter()
    for line in (WORK / "sampled.txt").read_text().splitlines():
        stack, _, count = line.rpartition(" ")
        frames = (frame for frame in reversed(stack.split(";")) if frame.count(".") > 1 and "$$Lambda" not in frame)
        if name := next((frame for frame in frames if not frame.startswith((*JDK_PACKAGES, "/", "["))), None):
            weights[name] += int(count)
    return shares(weights)


def profile(settings: Settings, options: str, arguments: list[str]) -> dict[str, Any]:
    run(settings.java(options, *arguments, output="truth.json"))
    return json.loads((WORK / "truth.json").read_text())


def self_times(profile: dict[str, Any]) -> Shares:
    """The sampler's stacks without a frame of the program are left out, and so are our rows for them."""
    weights: Counter[str] = Counter()
    for method in profile["methods"]:
        if method["kind"] != "jvm":
            weights[f"{method['class']}.{method['name']}"] += method["self_ns"]
    return shares(weights)


def overlap(one: Shares, other: Shares) -> float:
    return sum(min(share, other.get(name, 0)) for name, share in one.items())


def known_shares(settings: Settings) -> None:
    names = ["ten", "twenty", "thirty", "forty"]
    rows = []
    for mode in SAMPLING_MODES:
        split = self_times(profile(settings, f"mode={mode}", program(settings.jdk, "split")))
        methods = profile(settings, f"mode={mode}", ["-cp", main_class_path(settings.jdk), "bench.TwoLines"])["methods"]
        lines = next(method for method in methods if method["name"] == "both")["lines"]
        dearest = sorted(shares(Counter({line["line"]: line.get("self_ns", 0) for line in lines})).items(), key=lambda line: -line[1])
        rows.append([mode, *(f"{split[f'bench.Split.{name}']:.1%}" for name in names), *(f"{share:.1%}" for _, share in sorted(dearest[:2]))])
    print_table(f"Known shares, JDK {settings.jdk.version}", ["", *names, "line of 25%", "line of 75%"], rows)


def truth(settings: Settings) -> None:
    known_shares(settings)
    rows = []
    for workload in (workload for workload in settings.workloads if workload in MAIN_WORKLOADS):
        arguments = program(settings.jdk, workload)
        judges, profiles = [], defaultdict(list)
        for _ in range(max(2, settings.runs)):
            judges.append(sampled(settings, arguments))
            for mode in SAMPLING_MODES:
                profiles[mode].append(profile(settings, f"mode={mode}", arguments))
        pairings = [list(product(map(self_times, ours), judges)) for ours in profiles.values()] + [list(combinations(judges, 2))]
        all_ours = [one for ours in profiles.values() for one in ours]
        running = sum(method.get("self_samples", 0) for one in all_ours for method in one["methods"])
        walked = 1 - sum(one["run"].get("unwalked_samples", 0) for one in all_ours) / running
        rows.append([workload, *(f"{mean(overlap(by_class(a), by_class(b)) for a, b in pairs):.0%}" for pairs in pairings),
                     *(f"{mean(starmap(overlap, pairs)):.0%}" for pairs in pairings), f"{walked:.2%}"])
    title = f"Overlap of self-time shares with the sampler's, JDK {settings.jdk.version}, mean over all pairs of runs"
    columns = [f"{name}, by {unit}" for unit in ("class", "method") for name in (*SAMPLING_MODES, "its own other runs")]
    print_table(title, ["", *columns, "stacks walked"], rows)
