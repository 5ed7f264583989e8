"""The JVM's flags for each thing that is compared: our modes, and the peers."""
import functools
import json
import shlex
from collections.abc import Callable

from .measure import MODES, Settings
from .setup import WORK, maven

PLAIN = ["plain", "control"]
PEERS = ["async-profiler:1ms", "async-profiler:10ms", "async-profiler:trace", "jacoco", "jfr"]


def flags_of(settings: Settings, variants: list[str], run_once: Callable[[list[str]], object]) -> dict[str, list[str]]:
    """Those that can run on this JDK. `run_once` runs the program to its end with some flags."""
    @functools.cache
    def classes() -> list[str]:
        run_once(settings.java("mode=count", output="classes.json")[1:])
        return sorted({method["class"] for method in json.loads((WORK / "classes.json").read_text())["methods"]})

    def flags(variant: str) -> list[str]:
        match variant.split(":", 1):
            case [name] if name in PLAIN:
                return []
            case ["jvm", text]:
                return shlex.split(text)
            case ["jacoco"]:
                return [f"-javaagent:{maven('org.jacoco:org.jacoco.agent:0.8.14:jar:runtime')}=destfile=jacoco.exec,append=false"]
            case ["jfr"]:
                # A service's classes are too many for one argument.
                timed = WORK / "jfr.args"
                timed.write_text(f"-XX:StartFlightRecording:method-timing={';'.join(classes())},filename=timing.jfr")
                return ["-Xlog:jfr+startup=off", f"@{timed}"]
            case ["async-profiler", "trace"]:
                roots = {"/".join(name.split(".")[:-1][:2]) for name in classes()}
                traces = ",".join(f"trace={root}/*.*:1s" for root in sorted(roots))
                return [f"-agentpath:{settings.async_profiler}=start,{traces},file=trace.txt"]
            case ["async-profiler", interval]:
                return settings.sampled(interval)[1:]
        return settings.java(f"mode={variant}" if variant in MODES else variant, output="profile-%p.json")[1:]

    return {variant: flags(variant) for variant in variants if variant != "jfr" or settings.jdk.version >= 25}
