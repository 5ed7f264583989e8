"""What -javaagent:pprof-jvm.jar costs more than -agentpath at the start. After that they run the same code."""
import os
import subprocess
import zipfile
from statistics import median

from .measure import Settings, interleaved, print_table
from .setup import BENCH, WORK, main_class_path, sources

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
    empty = ["-cp", main_class_path(settings.jdk).split(":")[-1], "bench.Empty"]
    by_jar = f"-javaagent:{build_jar(settings)}=mode=time,quiet,file={WORK / 'by-jar.txt'}"
    commands = {"plain": settings.java(None, *empty), "-agentpath": settings.java("mode=time", *empty),
                "the jar": settings.java(None, by_jar, *empty),
                "an idle Java agent": settings.java(None, f"-javaagent:{idle_agent(settings)}", *empty)}
    ms = {name: median(one.wall for one in runs) * 1000 for name, runs in interleaved(commands, STARTS).items()}
    print_table(f"An empty program in time mode, JDK {settings.jdk.version}, median of {STARTS}", list(ms),
                [[f"{time:.0f} ms" if name == "plain" else f"{time - ms['plain']:+.0f} ms" for name, time in ms.items()]])
