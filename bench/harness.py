"""What all benchmarks share: building, timing whole processes, and printing rows."""
import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
GRIDMARKET = ROOT / "build/gridmarket"
TRACES = ROOT.parent / "shared/traces"
BENCHMARKS = {}


def benchmark(function):
    """Registers a benchmark under its name; its docstring says what it measures."""
    BENCHMARKS[function.__name__.replace("_", "-")] = function
    return function


def build(target):
    """Returns the target's program."""
    subprocess.run([ROOT / "scripts/build", target], check=True)
    return ROOT / "build" / target


@dataclass
class Timing:
    seconds: float
    mebibytes: float
    output: str

    def __str__(self):
        return f"{self.seconds:.3f} s, {self.mebibytes:.0f} MiB"


def time_once(command, **options):
    """Wall time and peak memory of a whole process."""
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        start = time.perf_counter()
        process = subprocess.Popen([str(word) for word in command], stdout=out, stderr=err, **options)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if process.returncode != 0:
            raise SystemExit(f"{process.args} failed: {err.read()}")
        return Timing(seconds, usage.ru_maxrss / 1024, out.read())


def time_side_by_side(commands, runs=5):
    """The median timing of each command. They take turns, so that a busy moment hits all alike."""
    rounds = [[time_once(command) for command in commands] for _ in range(runs)]
    return [
        Timing(statistics.median(t.seconds for t in timings), max(t.mebibytes for t in timings), timings[0].output)
        for timings in zip(*rounds)
    ]


def row(what, figure, target="", met=None):
    verdict = {None: "", True: "met", False: "MISSED"}[met]
    print(f"{what:52} {str(figure):46} {target:26} {verdict}".rstrip(), flush=True)
