"""What each variant costs libraries whose code the JIT has compiled."""
import subprocess
import sys

from .measure import Settings, print_table, run
from .setup import main_class_path, program
from .turns import Fork, Ratios, batch_sizes, joined, print_forks, rows, started, warm_costs
from .variants import PLAIN, flags_of

# The rounds in a turn, which then lasts about a fifth of a second.
ROUNDS = {"xml": 3, "sql": 1, "js": 1, "json": 5}


class Library(Fork):
    def __init__(self, settings: Settings, workload: str, thread: str, checksums: set[str], flags: list[str]) -> None:
        # Left to itself, G1 collects five times as often in one fork as in the next.
        heap = ["-Xms400m", "-Xmx400m", "-Xmn240m", "-XX:+AlwaysPreTouch"]
        arguments = ["-cp", main_class_path(settings.jdk), "bench.Turns", workload.capitalize(), thread]
        super().__init__(settings.java(None, *heap, *flags, *arguments), stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.rounds, self.checksums = ROUNDS[workload], checksums

    def work(self) -> None:
        print(self.rounds, file=self.process.stdin)
        # A peer may print a banner first.
        self.checksums.add(next(line for line in self.process.stdout or [] if line.startswith("checksum")))


def libraries(settings: Settings, thread: str = "platform") -> None:
    def ratios(workload: str) -> Ratios:
        flags = flags_of(settings, PLAIN + settings.variants,
                         lambda flags: run(settings.java(None, *flags, *program(settings.jdk, workload, 1))))
        checksums: set[str] = set()
        batches: list[dict[str, list[float]]] = []
        for forks in batch_sizes(len(flags), settings.runs):
            with started(flags, forks, lambda flags: Library(settings, workload, thread, checksums, flags)) as running:
                batches.append(warm_costs(running, warm_up_turns=4, turns=16))
        if len(checksums) > 1:
            sys.exit(f"a variant changed the output of {workload}")
        print_forks(workload, costs := joined(batches))
        return Ratios.of(costs)

    each = {workload: ratios(workload) for workload in settings.workloads if workload in ROUNDS}
    each["geometric mean"] = whole = Ratios.mean(list(each.values()))
    print_table(f"Warm CPU time over the plain JVM's, JDK {settings.jdk.version}, {thread} threads, {settings.runs} forks",
                ["", *each], rows(list(whole.logs), [it.column() for it in each.values()]))


def on_virtual_threads(settings: Settings) -> None:
    if settings.jdk.version >= 21:
        libraries(settings, "virtual")
