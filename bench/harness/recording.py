"""How quickly a 500 MB JFR recording is read, beside `jfr view hot-methods`. Needs JDK 21 or later."""
import shutil
import sys
from statistics import median

from .commands import FOLDER, build, measured
from .measure import Settings, print_table, run
from .setup import WORK, program

BYTES = 500_000_000
# The first is mostly stacks, as a service's recording is, and the second mostly events.
SHAPES = {"compiler": [], "json": ["-XX:TLABSize=4k", "-XX:-ResizeTLAB"]}
EVENTS = "settings=profile,method-profiling=max,+jdk.ObjectAllocationInNewTLAB#enabled=true"


def recording(settings: Settings) -> None:
    if settings.jdk.version < 21:
        sys.exit("jfr view needs JDK 21 or later: give --java-home")
    FOLDER.mkdir(exist_ok=True)
    readers = {"pprof-jvm report": [settings.command or build(), "report"],
               "jfr view hot-methods": [settings.jdk.tool("jfr"), "view", "hot-methods"]}
    rows, part, whole = [], WORK / "part.jfr", WORK / "whole.jfr"
    for workload, flags in SHAPES.items():
        record = ["-XX:FlightRecorderOptions:stackdepth=256", f"-XX:StartFlightRecording={EVENTS},filename={part}"]
        run(settings.java(None, *flags, *record, *program(settings.jdk, workload, settings.rounds)))
        with whole.open("wb") as out:
            while out.tell() < BYTES:
                with part.open("rb") as source:
                    shutil.copyfileobj(source, out)
        for name, reader in readers.items():
            costs = [measured([*reader, str(whole)]) or sys.exit(f"{name} failed") for _ in range(settings.runs)]
            seconds, megabytes = map(median, zip(*costs))
            rows.append([workload, f"{whole.stat().st_size / 1e6:.0f} MB", name, f"{seconds:.1f}", f"{megabytes:.0f}"])
        whole.unlink()
    print_table("Reading one recording, repeated", ["of", "size", "reader", "CPU seconds", "peak MB"], rows)
