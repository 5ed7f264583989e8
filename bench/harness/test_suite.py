"""What the gate's options cost a real test suite, that of Apache Commons Collections."""
from .measure import Settings, interleaved, print_table, run
from .setup import maven
from .turns import Ratios, rows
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
    results = interleaved({name: settings.java(None, *it, *arguments) for name, it in flags.items()}, settings.runs)
    columns = [Ratios.of({name: [getattr(one, clock) for one in runs] for name, runs in results.items()}).column()
               for clock in ("cpu", "wall")]
    print_table(f"A test suite's time over the plain JVM's, JDK {settings.jdk.version}, {settings.runs} runs",
                ["", "CPU", "wall"], rows(list(flags), columns))
