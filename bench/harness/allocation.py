"""Whether probes make a program allocate more."""
from .measure import Settings, at_once, print_table
from .setup import MAIN_WORKLOADS, program
from .slowdown import over_plain


def allocation(settings: Settings) -> None:
    def collections(workload: str) -> list[str]:
        """Each collection of a young generation of fixed size stands for the same bytes."""
        arguments = ["-XX:+UseSerialGC", "-Xms2g", "-Xmn5m", "-Xlog:gc", *program(settings.jdk, workload, settings.rounds)]
        results = at_once({"plain": settings.java(None, *arguments), "time": settings.java("time", *arguments)}, 1)
        return [workload, f"{over_plain(results, lambda one: one.stdout.count('Pause Young'))['time'][0]:.3f}"]

    print_table(f"Bytes allocated in time mode, over the plain JVM's, JDK {settings.jdk.version}", ["", "ratio"],
                [collections(w) for w in settings.workloads if w in MAIN_WORKLOADS])
