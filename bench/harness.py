"""What all benchmarks share: building, timing whole processes, and printing rows."""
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
    with (tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err,
          tempfile.NamedTemporaryFile("r") as peak):
        # A child of this process would inherit its peak memory, so GNU time stands between.
        words = [str(word) for word in ("time", "--format=%M", "--output", peak.name, *command)]
        start = time.perf_counter()
        code = subprocess.call(words, stdout=out, stderr=err, **options)
        seconds = time.perf_counter() - start
        out.seek(0)
        err.seek(0)
        if code != 0:
            raise SystemExit(f"{command} failed: {err.read()}")
        return Timing(seconds, int(peak.read()) / 1024, out.read())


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
