"""What an entry and a hand-over cost."""
from statistics import median

from .measure import Settings, interleaved, print_table
from .setup import sources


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
