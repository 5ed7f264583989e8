"""What sampling allocations costs, and whether probes make a program allocate more."""
from .measure import Settings, at_once, print_table
from .setup import MAIN_WORKLOADS, program
from .slowdown import LONG_ROUNDS, over_plain, print_ratios


def allocation(settings: Settings) -> None:
    def costs(workload: str) -> dict[str, list[float]]:
        arguments = program(settings.jdk, workload, settings.rounds or LONG_ROUNDS[workload])
        variants = {"plain": "alloc=off", "alloc=off again": "alloc=off", "default": "time", "live": "live"}
        commands = {name: settings.java(options, *arguments, output=f"{name}.txt") for name, options in variants.items()}
        return over_plain(at_once(commands, settings.runs), lambda one: one.cpu)

    def collections(workload: str) -> list[str]:
        """Each collection of a young generation of fixed size stands for the same bytes."""
        arguments = ["-XX:+UseSerialGC", "-Xms2g", "-Xmn5m", "-Xlog:gc", *program(settings.jdk, workload, settings.rounds)]
        results = at_once({"plain": settings.java(None, *arguments), "time": settings.java("time", *arguments)}, 1)
        return [workload, f"{over_plain(results, lambda one: one.stdout.count('Pause Young'))['time'][0]:.3f}"]

    print_ratios(settings, "With alloc=off as plain: CPU time", {w: costs(w) for w in settings.workloads if w in LONG_ROUNDS})
    print_table(f"Bytes allocated in time mode, over the plain JVM's, JDK {settings.jdk.version}", ["", "ratio"],
                [collections(w) for w in settings.workloads if w in MAIN_WORKLOADS])
