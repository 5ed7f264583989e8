"""What each variant costs libraries whose code the JIT has compiled."""
import subprocess
import sys

from .measure import Settings, print_table, run
from .setup import main_class_path, program
from .turns import Fork, Ratios, rows, started, warm_costs
from .variants import PLAIN, flags_of

# The rounds in a turn, which then lasts about a fifth of a second.
ROUNDS = {"xml": 3, "sql": 1, "js": 1, "json": 5}


class Library(Fork):
    def __init__(self, settings: Settings, workload: str, checksums: set[str], flags: list[str]) -> None:
        heap = ["-Xms400m", "-Xmx400m", "-XX:+AlwaysPreTouch"]
        arguments = ["-cp", main_class_path(settings.jdk), "bench.Turns", workload.capitalize()]
        super().__init__(settings.java(None, *heap, *flags, *arguments), stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.rounds, self.checksums = ROUNDS[workload], checksums

    def work(self) -> None:
        print(self.rounds, file=self.process.stdin)
        # A peer may print a banner first.
        self.checksums.add(next(line for line in self.process.stdout or [] if line.startswith("checksum")))


def libraries(settings: Settings) -> None:
    def ratios(workload: str) -> Ratios:
        flags = flags_of(settings, PLAIN + settings.variants,
                         lambda flags: run(settings.java(None, *flags, *program(settings.jdk, workload, 1))))
        checksums: set[str] = set()
        with started(flags, settings.runs, lambda flags: Library(settings, workload, checksums, flags)) as running:
            costs = warm_costs(running, warm_up_turns=4)
        if len(checksums) > 1:
            sys.exit(f"a variant changed the output of {workload}")
        return Ratios.of(costs)

    each = {workload: ratios(workload) for workload in settings.workloads if workload in ROUNDS}
    each["geometric mean"] = whole = Ratios.mean(list(each.values()))
    print_table(f"Warm CPU time over the plain JVM's, JDK {settings.jdk.version}, {settings.runs} forks",
                ["", *each], rows(list(whole.logs), [it.column() for it in each.values()]))
