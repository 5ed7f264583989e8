"""Whole-process slowdown of each mode and each peer, and the slowdown once a run has settled."""
import sys
from collections.abc import Callable
from statistics import geometric_mean, median

from .measure import Run, Settings, at_once, interleaved, print_table, run, with_spread
from .setup import MAIN_WORKLOADS, main_class_path, program
from .variants import flags_of


def measure(settings: Settings, workload: str) -> dict[str, list[Run]]:
    arguments = program(settings.jdk, workload, settings.rounds)
    flags = flags_of(settings, ["plain", *settings.variants], lambda flags: run(settings.java(None, *flags, *arguments)))
    results = interleaved({name: settings.java(None, *it, *arguments) for name, it in flags.items()}, settings.runs)
    check_output(workload, results)
    return results


def check_output(workload: str, results: dict[str, list[Run]]) -> None:
    expected = results["plain"][0].stdout
    for variant, runs in results.items():
        # A peer may print a banner first.
        if any(not one.stdout.endswith(expected) for one in runs):
            sys.exit(f"{variant} changed the output of {workload}")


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
            return with_spread(figure, times)

        def mean(variant: str) -> str:
            return f"**{geometric_mean(ratio(w, variant) for w in main):.2f}**" if main and variant != "plain" else ""

        rows = [[variant, *(cell(w, variant) for w in results), mean(variant)] for variant in next(iter(results.values()))]
        title = f"{clock} time over the plain JVM's, JDK {settings.jdk.version}, median of {settings.runs} ± half the range"
        print_table(title, ["", *results, f"geometric mean of {', '.join(main)}" if main else ""], rows)
        timers = [peer for peer in ("jfr", "async-profiler:trace") if main and peer in results[main[0]]]
        if clock == "wall" and timers and "time" in settings.variants:
            overhead = {variant: geometric_mean(ratio(w, variant) for w in main) - 1 for variant in ["time", *timers]}
            fastest = min(timers, key=overhead.__getitem__)
            print(f"\nThe overhead of {fastest} is {overhead[fastest] / overhead['time']:.0f} times that of time.")


def print_ratios(settings: Settings, what: str, ratios: dict[str, dict[str, list[float]]]) -> None:
    """`ratios` has each run's, by workload and then by variant."""
    def row(variant: str) -> list[str]:
        cells = [of_workload[variant] for of_workload in ratios.values()]
        return [variant, *(with_spread(f"{median(cell):.2f}", cell) for cell in cells),
                f"**{geometric_mean(map(median, cells)):.2f}**"]

    title = f"{what} over that of a plain JVM running at once, JDK {settings.jdk.version}, median of {settings.runs} ± half the range"
    print_table(title, ["", *ratios, "geometric mean"], [row(variant) for variant in next(iter(ratios.values()), {})])


def over_plain(results: dict[str, list[Run]], figure: Callable[[Run], float]) -> dict[str, list[float]]:
    return {variant: [figure(one) / figure(plain) for one, plain in zip(runs, results["plain"])]
            for variant, runs in results.items() if variant != "plain"}


def settled(settings: Settings) -> None:
    """The CPU time of a round after the JIT and the budget have done their work."""
    seconds = 30
    variants = {"plain": None, "budget=10%": "budget=10%"}

    def ratios(workload: str) -> dict[str, list[float]]:
        arguments = ["-cp", main_class_path(settings.jdk), "bench.Settled", workload.capitalize(), str(seconds)]
        commands = {name: settings.java(options, *arguments) for name, options in variants.items()}
        return over_plain(at_once(commands, settings.runs), lambda one: int(one.stdout))

    print_ratios(settings, f"CPU time of a round in the last third of {seconds} s",
                 {w: ratios(w) for w in settings.workloads if w in MAIN_WORKLOADS})
