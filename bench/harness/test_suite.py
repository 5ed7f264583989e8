"""What the gate's options cost a real test suite, that of Apache Commons Collections."""
import subprocess
import sys

from .measure import Settings, print_table, run
from .setup import maven
from .turns import Fork, Ratios, in_slices, rows, started
from .variants import PLAIN, flags_of

LIBRARY = "org.apache.commons:commons-collections4:4.5.0"
NEEDED = ["org.junit.platform:junit-platform-console-standalone:1.13.4", "org.apache.commons:commons-lang3:3.17.0",
          "commons-io:commons-io:2.19.0", "org.easymock:easymock:5.6.0", "org.hamcrest:hamcrest:3.0"]
GATE = "mode=lines,scope=tests,include=org.apache.commons.collections4,include=java.util"


def test_suite(settings: Settings) -> None:
    class_path = ":".join(map(maven, [LIBRARY, f"{LIBRARY}:jar:tests", *NEEDED]))
    # The others read files of the source tree.
    arguments = ["-cp", class_path, "org.junit.platform.console.ConsoleLauncher", "execute", "--details", "none",
                 *(f"--select-package=org.apache.commons.collections4.{it}" for it in ("iterators", "bloomfilter"))]
    flags = flags_of(settings, [*PLAIN, GATE, *settings.variants], lambda flags: run(settings.java(None, *flags, *arguments)))
    with started(flags, settings.runs, lambda flags: Fork(settings.java(None, *flags, *arguments), stdout=subprocess.DEVNULL)) as running:
        costs = in_slices(running, Fork.has_ended)
        if failed := [name for name, forks in running.items() if any(fork.process.wait() for fork in forks)]:
            sys.exit(f"tests failed under {failed[0]}")
    print_table(f"A test suite's CPU time over the plain JVM's, JDK {settings.jdk.version}, {settings.runs} runs",
                ["", "CPU"], rows(list(flags), [Ratios.of(costs).column()]))
