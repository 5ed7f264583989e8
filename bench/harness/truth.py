"""Whether the times describe the plain program, with async-profiler's samples of it as the judge."""
import json
import sys
from collections import Counter
from itertools import combinations, product, starmap
from statistics import mean

from .measure import Settings, print_table, run
from .setup import MAIN_WORKLOADS, WORK, program

JDK_PACKAGES = ("java.", "javax.", "jdk.", "sun.", "com.sun.", "org.xml.sax.", "org.w3c.")
EXCLUDED = "org.apache.xerces"

Shares = dict[str, float]


def shares(weights: Counter[str]) -> Shares:
    return {name: weight / weights.total() for name, weight in weights.items()}


def sampled(settings: Settings, arguments: list[str]) -> Shares:
    """Self time by class, with the JDK's and the JVM's frames charged to their caller."""
    sampler = f"-agentpath:{settings.async_profiler}=start,event=cpu,interval=1ms,cstack=no,dot,collapsed,file=sampled.txt"
    run(settings.java(None, sampler, *arguments))
    weights: Counter[str] = Counter()
    for line in (WORK / "sampled.txt").read_text().splitlines():
        stack, _, count = line.rpartition(" ")
        classes = (frame.rpartition(".")[0] for frame in reversed(stack.split(";")))
        own = (name for name in classes if "." in name and not name.startswith((*JDK_PACKAGES, "/", "[")) and "$$Lambda" not in name)
        if name := next(own, None):
            weights[name] += int(count)
    return shares(weights)


def profiled(settings: Settings, options: str, arguments: list[str], key: str = "class") -> Shares:
    run(settings.java(options, *arguments, output="truth.json"))
    weights: Counter[str] = Counter()
    for method in json.loads((WORK / "truth.json").read_text())["methods"]:
        weights[method[key]] += method["self_ns"]
    return shares(weights)


def overlap(one: Shares, other: Shares) -> float:
    return sum(min(share, other.get(name, 0)) for name, share in one.items())


def truth(settings: Settings) -> None:
    split = profiled(settings, "mode=time", program(settings.jdk, "split"), key="name")
    names = ["ten", "twenty", "thirty", "forty"]
    print_table(f"Self times of split, JDK {settings.jdk.version}", names, [[f"{split[name]:.1%}" for name in names]])
    if not settings.async_profiler:
        sys.exit("The rest needs --async-profiler PATH/libasyncProfiler.so")

    rows, excluded = [], []
    for workload in (workload for workload in settings.workloads if workload in MAIN_WORKLOADS):
        arguments = program(settings.jdk, workload)
        turns = [(sampled(settings, arguments), profiled(settings, "mode=time", arguments)) for _ in range(max(2, settings.runs))]
        judges, ours = zip(*turns)
        overlaps = (starmap(overlap, pairs) for pairs in (product(ours, judges), combinations(judges, 2)))
        rows.append([workload, *(f"{mean(values):.0%}" for values in overlaps)])
        if workload == "xml":
            judged = mean(sum(share for name, share in one.items() if name.startswith(EXCLUDED)) for one in judges)
            excluded = [f"{profiled(settings, f'exclude={EXCLUDED}', arguments)[EXCLUDED]:.1%}", f"{judged:.1%}"]
    title = f"Overlap of self-time shares by class with the sampler's, JDK {settings.jdk.version}, mean over all pairs of runs"
    print_table(title, ["", "mode=time", "its own other runs"], rows)
    if excluded:
        print_table(f"Share of {EXCLUDED} in xml", [f"exclude={EXCLUDED}", "the sampler"], [excluded])
