"""What scope= adds to the same mode without it, in CPU time."""
from pathlib import Path
from statistics import median

from .measure import Settings, at_once, interleaved, print_table, with_spread
from .setup import WORK, maven, sources

CLASSES = 100
TESTS_IN_EACH = 50


def suite_source() -> Path:
    """Short tests, each of which writes and reads a little JSON."""
    def tests(index: int) -> str:
        methods = "".join(f"@Test void test{test}() throws Exception {{ Json.check({index * TESTS_IN_EACH + test}); }}\n"
                          for test in range(TESTS_IN_EACH))
        return f"class Part{index}Test {{ {methods} }}\n"

    source = WORK / "Suite.java"
    if not source.exists():
        source.write_text("""package suite;
import org.junit.jupiter.api.*;
class Json {
    static final com.fasterxml.jackson.databind.ObjectMapper MAPPER = new com.fasterxml.jackson.databind.ObjectMapper();

    static void check(int n) throws Exception {
        var value = java.util.Map.of("id", n, "tags", java.util.List.of("a", "b" + n));
        Assertions.assertEquals(value, MAPPER.readValue(MAPPER.writeValueAsString(value), java.util.Map.class));
    }
}
""" + "".join(map(tests, range(CLASSES))))
    return source


def programs(settings: Settings) -> dict[str, tuple[str, list[str]]]:
    """By name: the value of scope=, and the arguments of `java`."""
    jackson = [maven(f"com.fasterxml.jackson.core:jackson-{part}:2.17.2") for part in ("core", "databind", "annotations")]
    junit = maven("org.junit.platform:junit-platform-console-standalone:1.10.5")
    suite = settings.jdk.compile("suite", [suite_source()], [junit, *jackson])
    server_jars = [maven("org.apache.tomcat.embed:tomcat-embed-core:10.1.34"),
                   maven("org.apache.tomcat:tomcat-annotations-api:10.1.34"), maven("com.h2database:h2:2.2.224")]
    server = settings.jdk.compile("endpoints", sources("Endpoints"), [*server_jars, *jackson])
    return {
        f"{CLASSES * TESTS_IN_EACH:,} tests": ("tests", ["-cp", suite, "org.junit.platform.console.ConsoleLauncher",
                                                         "execute", "--select-package", "suite", "--details", "none"]),
        "server": ("endpoints", ["-cp", server, "bench.Endpoints", str(WORK / "tomcat")]),
    }


def scopes(settings: Settings) -> None:
    modes = [mode for mode in ("count", "time", "lines", "graph") if mode in settings.variants]
    rows = []
    for name, (scope, arguments) in programs(settings).items():
        rows.append([name])
        for mode in modes:
            results = at_once({"without": settings.java(f"mode={mode}", *arguments, output="without.json"),
                               "with": settings.java(f"mode={mode},scope={scope}", *arguments, output="with.json")},
                              settings.runs)
            ratios = [one.cpu / other.cpu for one, other in zip(results["with"], results["without"])]
            rows[-1].append(with_spread(f"{median(ratios):.2f}", ratios))
    print_table(f"CPU time with scope= over that without, both JVMs at once, JDK {settings.jdk.version}, "
                f"median of {settings.runs}", ["", *modes], rows)


def nanoseconds(settings: Settings, program: str, options: dict[str, str], each: str, columns: list[str]) -> None:
    """The program prints a figure for each column."""
    arguments = ["-cp", settings.jdk.compile(program.lower(), sources(program), []), f"bench.{program}"]
    results = interleaved({name: settings.java(it, *arguments) for name, it in options.items()}, settings.runs)
    rows = [[name, *(f"{median(map(int, column)):.0f}" for column in zip(*(it.stdout.split() for it in runs)))]
            for name, runs in results.items()]
    print_table(f"CPU nanoseconds for each {each}, JDK {settings.jdk.version}, median of {settings.runs}", ["", *columns], rows)


def hand_overs(settings: Settings) -> None:
    options = {"without scope=": "count", "no scope open": "count,scope=api", "in a scope": "count,scope=bench.HandOvers.batch"}
    nanoseconds(settings, "HandOvers", options, "empty task, on both threads", ["ThreadPoolExecutor", "ForkJoinPool", "CompletableFuture"])


def entries(settings: Settings) -> None:
    options = {"no scope": "count", "a scope": "count,scope=bench.Entries.unit"}
    nanoseconds(settings, "Entries", options, "call", ["one thread", "every core"])
