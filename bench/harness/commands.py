"""What each command, question and format costs on stored profiles, and on ten times as many methods."""
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from .measure import Settings, print_table
from .service import run_once
from .setup import BENCH, WORK, program

FOLDER = WORK / "commands"
TIMES = 10
FORMATS = "html csv json json.gz counts collapsed pb.gz jfr callgrind lcov pftrace".split()
CASES = {
    "report": "report {a}",
    "--mine 'org*'": "report {a} --mine org*",
    "--top": "report {a} --top 20 --sort calls",
    "--callers": "report {a} --callers {method}",
    "--callees": "report {a} --callees {method}",
    "--lines": "report {a} --lines {method}",
    "--tree": "report {a} --tree",
    "--scope": "report {a} --scope {scope}",
    "--slowest": "report {a} --slowest",
    **{f".{it}": f"report {{a}} -o out.{it}" for it in FORMATS},
    "diff": "diff {a} {twice}",
    **{f"diff .{it}": f"diff {{a}} {{twice}} -o diff.{it}" for it in ["txt", "md", "html"]},
    "gate, against .counts": "diff {counts} {twice} --fail-on-calls +10%",
    "gate, against .json": "diff {a} {twice} --fail-on-calls +10%",
    "merge of 10": "merge -o out.json" + " {a}" * 10,
    "merge of 60": "merge -o out.json" + " {a}" * 60,
}


def measured(command: list[str]) -> tuple[float, float] | None:
    """CPU seconds and peak MB, or None if the profile lacks what the command needs."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, cwd=FOLDER)
    _, status, usage = os.wait4(process.pid, 0)
    if (code := os.waitstatus_to_exitcode(status)) not in (0, 1, 3):
        sys.exit(f"{' '.join(command)[:300]} ended with {code}")
    return None if code == 1 else (usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def prepare(tool: str, source: str) -> list[dict[str, str]]:
    """The words of the cases: for the profile, and for a sum of copies whose packages have other names."""
    def merge(name: str, *inputs: Path | str) -> str:
        subprocess.run([tool, "merge", *inputs, "-o", FOLDER / name], check=True, stderr=subprocess.DEVNULL)
        return str(FOLDER / name)

    stem = Path(source).name.split(".")[0]
    once = merge(f"{stem}.json", source)
    text = Path(once).read_text()
    profile = json.loads(text)
    tops = {it["class"].split(".")[0] for it in profile["methods"] if "." in it["class"]} - {"java", "jdk", "sun"}
    package = re.compile(rf'(?<=["L])({"|".join(map(re.escape, tops))})([./])')
    pattern = package.sub("\\1\\2\0\\2", text)
    copies = [FOLDER / f"copy{number}.json" for number in range(1, TIMES)]
    for copy in copies:
        copy.write_text(pattern.replace("\0", copy.stem))
    large = Path(merge(f"{stem}-large.json", once, *copies))
    for copy in copies:
        copy.unlink()
    if timeline := profile["timeline"]:
        # A sum has none.
        timeline = json.dumps({**timeline, "tracks": timeline["tracks"] * TIMES})
        large.write_text(large.read_text().replace('"timeline":null', f'"timeline":{timeline}', 1))
    rows = json.loads(subprocess.check_output([tool, "report", once, "--sort", "calls", "--top", "1", "--format", "json"]))
    scope = max(profile.get("scopes", []), key=lambda it: it["running_ns"], default={"name": "none"})
    return [{"a": it, "method": rows[0]["method"], "scope": scope["name"], "counts": merge(f"{Path(it).stem}.counts", it),
             "twice": merge(f"{Path(it).stem}-twice.json", it, it)} for it in (once, str(large))]


def recorded(settings: Settings) -> list[str]:
    """A library's small profile, and the service's in two modes."""
    small = settings.java("mode=time", *program(settings.jdk, "json", rounds=1), output="small.json")
    subprocess.run(small, check=True, stdout=subprocess.DEVNULL)
    modes = ["time", "lines"] if settings.service else []
    for mode in modes:
        run_once(settings, settings.java(f"mode={mode},scope=endpoints", output=f"service-{mode}.json")[1:])
    return [str(WORK / f"{name}.json") for name in ["small", *(f"service-{mode}" for mode in modes)]]


def build() -> str:
    subprocess.run(["cargo", "build", "--release", "--quiet", "-p", "pprof-jvm"], cwd=BENCH.parent, check=True)
    return str(BENCH.parent / "target/release/pprof-jvm")


def commands(settings: Settings) -> None:
    FOLDER.mkdir(exist_ok=True)
    tool = settings.command or build()
    for source in settings.profiles or recorded(settings):
        # A child's peak memory includes its parent's, so this process must stay small.
        with ProcessPoolExecutor(1) as apart:
            sizes = apart.submit(prepare, tool, source).result()
        rows = []
        for name, case in CASES.items():
            # Sixty large ones would take minutes, and say no more than ten.
            lines = [[tool, *(word.format(**it) for word in case.split())] for it in sizes[:1 if "60" in name else 2]]
            if measured(lines[0]):
                costs = [min(measured(line) or sys.exit(f"{line} failed") for _ in range(settings.runs)) for line in lines]
                growth = [f"×{costs[1][0] / costs[0][0]:.1f}"] if costs[1:] else ["", "", ""]
                rows.append([name, *(cell for cpu, mb in costs for cell in (f"{cpu:.2f}", f"{mb:.0f}")), *growth])
            else:
                rows.append([name, "refuses this profile", "", "", "", ""])
        megabytes = " and ".join(f"{os.path.getsize(it['a']) / 1e6:.1f}" for it in sizes)
        print_table(f"{Path(source).name} and {TIMES} times that ({megabytes} MB), the least of {settings.runs} runs",
                    ["", "CPU seconds", "peak MB", f"seconds ×{TIMES}", f"MB ×{TIMES}", "growth"], rows)
