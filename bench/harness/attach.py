"""What an attach costs a running JVM: in time, in speed afterwards, and in memory."""
import subprocess
import sys
import time
from pathlib import Path

from .measure import Settings, print_table, run
from .setup import WORK, main_class_path

SETTLING_SECONDS = 15
MEASURED_SECONDS = 5
ATTACHES = 24


def ms_per_round(jvm: subprocess.Popen[str]) -> str:
    def totals() -> list[int]:
        assert jvm.stdin and jvm.stdout
        print(file=jvm.stdin, flush=True)
        return [int(word) for word in jvm.stdout.readline().split()]

    time.sleep(SETTLING_SECONDS)
    rounds, cpu_ns = totals()
    time.sleep(MEASURED_SECONDS)
    later_rounds, later_cpu_ns = totals()
    return f"{(later_cpu_ns - cpu_ns) / max(later_rounds - rounds, 1) / 1e6:.1f} ms"


def resident_mb(pid: int) -> int:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmRSS:")[1].split()[0]) // 1024


def attach_costs(settings: Settings) -> None:
    command = Path(settings.agent).with_name("pprof-jvm")
    if not command.exists():
        sys.exit(f"The attach suite needs the command at {command}: run cargo build --release")
    # With a fixed heap, a change in resident memory is not the heap's.
    java = settings.java(None, "-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch", "-cp", main_class_path(settings.jdk))
    with subprocess.Popen([*java, "bench.Steady", "Sql"], cwd=WORK, text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as jvm:
        def attach() -> float:
            flags = ["--mode", "time", "--duration", "1s", "-q", "-o", "attach.txt"]
            return run([str(command), "attach", str(jvm.pid), *flags]).wall - 1

        before, overhead, after = ms_per_round(jvm), attach(), ms_per_round(jvm)
        resident = resident_mb(jvm.pid)
        for _ in range(ATTACHES):
            attach()
        growth = (resident_mb(jvm.pid) - resident) / ATTACHES
    print_table(f"Unfiltered attaches to the sql workload, JDK {settings.jdk.version}",
                ["CPU a round before", "after", "first attach beyond its duration", "resident, each further attach"],
                [[before, after, f"{overhead:.1f} s", f"{growth:+.1f} MB"]])
