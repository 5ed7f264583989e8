"""Whole-process slowdown of each mode and each peer, and the slowdown once a run has settled."""
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from statistics import geometric_mean, median

from .measure import MODES, Run, Settings, interleaved, print_table, run, spread
from .setup import MAIN_WORKLOADS, WORK, main_class_path, maven, program

PEERS = ["jacoco", "jfr", "async-profiler"]


def probed_classes(settings: Settings, arguments: list[str]) -> list[str]:
    run(settings.java("mode=count", *arguments, output="classes.json"))
    return sorted({method["class"] for method in json.loads((WORK / "classes.json").read_text())["methods"]})


def command(settings: Settings, variant: str, arguments: list[str]) -> list[str] | None:
    """None if the variant cannot run here. A name that is no mode or peer is taken as the agent's options."""
    if variant == "jacoco":
        jar = maven("org.jacoco:org.jacoco.agent:0.8.14:jar:runtime")
        return settings.java(None, f"-javaagent:{jar}=destfile=jacoco.exec,append=false", *arguments)
    if variant == "jfr":
        if settings.jdk.version < 25:
            return None
        classes = ";".join(probed_classes(settings, arguments))
        recording = f"-XX:StartFlightRecording:method-timing={classes},filename=timing.jfr"
        return settings.java(None, "-Xlog:jfr+startup=off", recording, *arguments)
    if variant == "async-profiler":
        if not settings.async_profiler:
            return None
        roots = {"/".join(name.split(".")[:-1][:2]) for name in probed_classes(settings, arguments)}
        traces = ",".join(f"trace={root}/*.*:1s" for root in sorted(roots))
        return settings.java(None, f"-agentpath:{settings.async_profiler}=start,{traces},file=trace.txt", *arguments)
    return settings.java(f"mode={variant}" if variant in MODES else variant, *arguments)


def measure(settings: Settings, workload: str) -> dict[str, list[Run]]:
    arguments = program(settings.jdk, workload, settings.rounds)
    commands = {variant: command(settings, variant, arguments) for variant in settings.variants}
    usable = {variant: line for variant, line in commands.items() if line}
    results = interleaved({"plain": settings.java(None, *arguments), **usable}, settings.runs)
    expected = results["plain"][0].stdout
    for variant, runs in results.items():
        if any(not one.stdout.endswith(expected) for one in runs):
            sys.exit(f"{variant} changed the output of {workload}")
    return results


def whole_process(settings: Settings) -> None:
    results = {workload: measure(settings, workload) for workload in settings.workloads}
    main = [workload for workload in results if workload in MAIN_WORKLOADS]
    for clock in ("wall", "cpu"):
        def seconds(workload: str, variant: str) -> list[float]:
            return [getattr(one, clock) for one in results[workload][variant]]

        def ratio(workload: str, variant: str) -> float:
            return median(seconds(workload, variant)) / median(seconds(workload, "plain"))

        def cell(workload: str, variant: str) -> str:
            times = seconds(workload, variant)
            figure = f"{median(times):.2f} s" if variant == "plain" else f"{ratio(workload, variant):.2f}"
            return figure + (f" ±{spread(times):.0%}" if len(times) > 1 else "")

        def mean(variant: str) -> str:
            return f"**{geometric_mean(ratio(w, variant) for w in main):.2f}**" if main and variant != "plain" else ""

        rows = [[variant, *(cell(w, variant) for w in results), mean(variant)] for variant in next(iter(results.values()))]
        title = f"{clock} time over the plain JVM's, JDK {settings.jdk.version}, median of {settings.runs} ± half the range"
        print_table(title, ["", *results, f"geometric mean of {', '.join(main)}" if main else ""], rows)
        timers = [peer for peer in ("jfr", "async-profiler") if main and peer in results[main[0]]]
        if clock == "wall" and timers and "time" in settings.variants:
            overhead = {variant: geometric_mean(ratio(w, variant) for w in main) - 1 for variant in ["time", *timers]}
            fastest = min(timers, key=overhead.__getitem__)
            print(f"\nThe overhead of {fastest} is {overhead[fastest] / overhead['time']:.0f} times that of time.")


def together(settings: Settings) -> None:
    """CPU time with the plain JVM and each mode running at once, so that the machine's changes of speed cancel."""
    variants = [variant for variant in settings.variants if variant in MODES and variant != "exact"]
    workloads = [workload for workload in settings.workloads if workload in MAIN_WORKLOADS]
    # Sharing the CPUs stretches each run. A longer interval keeps its number of samples as it would be alone.
    interval = f"interval={1 + len(variants)}ms"
    ratios: dict[str, list[list[float]]] = {variant: [] for variant in variants}
    for workload in workloads:
        arguments = program(settings.jdk, workload, settings.rounds)
        commands = [settings.java(None, *arguments),
                    *(settings.java(f"mode={mode},{interval}", *arguments, output=f"{mode}.txt") for mode in variants)]
        with ThreadPoolExecutor(len(commands)) as pool:
            turns = [list(pool.map(run, commands)) for _ in range(settings.runs)]
        for index, variant in enumerate(variants, 1):
            if any(turn[index].stdout != turn[0].stdout for turn in turns):
                sys.exit(f"{variant} changed the output of {workload}")
            ratios[variant].append([turn[index].cpu / turn[0].cpu for turn in turns])
    rows = [[variant, *(f"{median(cell):.2f} ±{spread(cell):.0%}" for cell in row), f"**{geometric_mean(map(median, row)):.2f}**"]
            for variant, row in ratios.items()]
    title = f"CPU time over that of a plain JVM running at once, JDK {settings.jdk.version}, median of {settings.runs} ± half the range"
    print_table(title, ["", *workloads, "geometric mean"], rows)


def settled(settings: Settings) -> None:
    """The time of a round after the JIT and the budget have done their work."""
    seconds = 21
    variants = {"plain": None, "budget=10%": "budget=10%"}
    workloads = [workload for workload in settings.workloads if workload in MAIN_WORKLOADS]
    ratios: dict[str, list[float]] = {variant: [] for variant in variants if variant != "plain"}
    for workload in workloads:
        arguments = ["-cp", main_class_path(settings.jdk), "bench.Settled", workload.capitalize(), str(seconds)]
        commands = {variant: settings.java(options, *arguments) for variant, options in variants.items()}
        rounds = {variant: median(int(one.stdout) for one in runs)
                  for variant, runs in interleaved(commands, settings.runs).items()}
        for variant, row in ratios.items():
            row.append(rounds[variant] / rounds["plain"])
    rows = [[variant, *(f"{ratio:.2f}" for ratio in row), f"**{geometric_mean(row):.2f}**"] for variant, row in ratios.items()]
    title = f"Time of a round in the last third of {seconds} s, over the plain JVM's, JDK {settings.jdk.version}"
    print_table(title, ["", *workloads, "geometric mean"], rows)
