"""Finds or builds what the benchmarks run. Downloads and classes go to target/bench."""
import functools
import os
import re
import subprocess
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path

BENCH = Path(__file__).resolve().parent.parent
WORK = BENCH.parent / "target/bench"
DEBIAN_JARS = [f"/usr/share/java/{name}.jar" for name in
               "xercesImpl jdom1 h2 js jackson-databind jackson-core jackson-annotations".split()]
MAIN_WORKLOADS = ["xml", "sql", "js", "json"]
OTHER_WORKLOADS = ["compiler", "server"]


@dataclass(frozen=True)
class Jdk:
    home: str

    def tool(self, name: str) -> str:
        return f"{self.home}/bin/{name}" if self.home else name

    @functools.cached_property
    def version(self) -> int:
        banner = subprocess.run([self.tool("java"), "-version"], capture_output=True, text=True).stderr
        return int(re.findall(r'version "(?:1\.)?(\d+)', banner)[0])

    def compile(self, name: str, sources: list[Path], jars: list[str], *flags: str) -> str:
        """Returns the class path that runs the sources."""
        classes = WORK / name
        if not classes.exists() or any(source.stat().st_mtime > classes.stat().st_mtime for source in sources):
            command = [self.tool("javac"), "--release", "17", "-nowarn", *flags, "-cp", ":".join(jars), "-d", classes]
            subprocess.run([*command, *sources], check=True)
            classes.touch()
        return ":".join([*jars, str(classes)])


def build_agent() -> str:
    subprocess.run(["cargo", "build", "--release", "--quiet", "-p", "pprof-agent"], cwd=BENCH.parent, check=True)
    return str(BENCH.parent / "target/release/libpprof.so")


def maven(coordinates: str) -> str:
    """The file of GROUP:ARTIFACT:VERSION[:jar:CLASSIFIER]."""
    _, artifact, version, *rest = coordinates.split(":")
    jar = WORK / "jars" / ("-".join([artifact, version, *rest[1:]]) + ".jar")
    if not jar.exists():
        subprocess.run(["mvn", "-q", "-B", "dependency:copy", f"-Dartifact={coordinates}",
                        f"-DoutputDirectory={jar.parent}"], check=True, stdout=sys.stderr)
    return str(jar)


def async_profiler() -> str:
    jar = zipfile.ZipFile(maven("tools.profiler:async-profiler:4.6"))
    return jar.extract("linux-x64/libasyncProfiler.so", WORK)


def sources(*names: str) -> list[Path]:
    return [BENCH / f"more/bench/{name}.java" for name in names]


def main_class_path(jdk: Jdk) -> str:
    if not all(map(os.path.exists, DEBIAN_JARS)):
        sys.exit("The workloads need: apt-get install libxerces2-java libjdom1-java libh2-java rhino "
                 "libjackson2-databind-java")
    more = sources("Settled", "Steady", "Turns", "Empty", "TwoLines", "Idle")
    return jdk.compile("main", [*BENCH.glob("src/bench/*.java"), *more], DEBIAN_JARS)


def program(jdk: Jdk, workload: str, rounds: int | None = None) -> list[str]:
    """The arguments of `java` that run a workload."""
    if workload == "compiler":
        library = WORK / "commons-lang"
        if not library.exists():
            zipfile.ZipFile(maven("org.apache.commons:commons-lang3:3.14.0:jar:sources")).extractall(library)
        class_path = jdk.compile("compiler", sources("Compile"), [maven("org.eclipse.jdt:ecj:3.40.0")])
        return ["-cp", class_path, "bench.Compile", str(library)]
    if workload == "server":
        jars = [maven("org.apache.tomcat.embed:tomcat-embed-core:10.1.34"),
                maven("org.apache.tomcat:tomcat-annotations-api:10.1.34")]
        return ["-cp", jdk.compile("server", sources("Server"), jars), "bench.Server", str(WORK / "tomcat")]
    return ["-cp", main_class_path(jdk), "bench.Main", workload, *([str(rounds)] if rounds else [])]
