"""What -javaagent:pprof-jvm.jar costs more than -agentpath: at the start, and over whole runs."""
import os
import subprocess
import zipfile
from statistics import median

from .measure import Settings, at_once, interleaved, print_table
from .setup import BENCH, MAIN_WORKLOADS, WORK, main_class_path, program, sources
from .slowdown import LONG_ROUNDS, check_output, over_plain, print_ratios

STARTS = 21


def build_jar(settings: Settings) -> str:
    """The command only packs the library, so it needs no release build."""
    jar = WORK / "pprof-jvm.jar"
    subprocess.run(["cargo", "run", "--quiet", "--", "jar", "--output", jar], cwd=BENCH.parent, check=True,
                   env={**os.environ, "PPROF_AGENT_LIBRARY": settings.agent}, stdout=subprocess.DEVNULL)
    return str(jar)


def idle_agent(settings: Settings) -> str:
    """A Java agent that does nothing shows what the JVM charges for any."""
    classes, jar = settings.jdk.compile("idle-agent", sources("IdleAgent"), []), WORK / "idle-agent.jar"
    with zipfile.ZipFile(jar, "w") as archive:
        archive.writestr("META-INF/MANIFEST.MF", "Premain-Class: bench.IdleAgent\n")
        archive.write(f"{classes}/bench/IdleAgent.class", "bench/IdleAgent.class")
    return str(jar)


def jar_costs(settings: Settings) -> None:
    jar = build_jar(settings)

    def three_ways(arguments: list[str]) -> dict[str, list[str]]:
        by_jar = f"-javaagent:{jar}=mode=time,quiet,file={WORK / 'by-jar.txt'}"
        return {"plain": settings.java(None, *arguments), "-agentpath": settings.java("mode=time", *arguments),
                "the jar": settings.java(None, by_jar, *arguments)}

    empty = ["-cp", main_class_path(settings.jdk).split(":")[-1], "bench.Empty"]
    commands = {**three_ways(empty), "an idle Java agent": settings.java(None, f"-javaagent:{idle_agent(settings)}", *empty)}
    ms = {name: median(one.wall for one in runs) * 1000 for name, runs in interleaved(commands, STARTS).items()}
    print_table(f"An empty program in time mode, JDK {settings.jdk.version}, median of {STARTS}", list(ms),
                [[f"{time:.0f} ms" if name == "plain" else f"{time - ms['plain']:+.0f} ms" for name, time in ms.items()]])

    def ratios(workload: str, rounds: int | None) -> dict[str, list[float]]:
        results = at_once(three_ways(program(settings.jdk, workload, rounds)), settings.runs)
        check_output(workload, results, str.__eq__)
        return over_plain(results, lambda one: one.cpu)

    for length in settings.lengths:
        rounds = LONG_ROUNDS if length == "long" else dict.fromkeys(MAIN_WORKLOADS, settings.rounds)
        print_ratios(settings, f"CPU time of {length} runs in time mode",
                     {w: ratios(w, rounds[w]) for w in settings.workloads if w in rounds})
