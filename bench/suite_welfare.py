"""What each market delivers of the value that could be had, for the tables in docs/research/welfare.md."""
import csv
import statistics
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import GRIDMARKET, ROOT, TRACES, benchmark, row
from suite_pricing import SEEDS, study

GRID = ROOT / "examples/welfare.toml"
CORES = 200
REPORTED_SEEDS = range(1001, 1021)
WORTHS = {"lognormal": "workload.worth={lognormal=[2,1]}", "uniform": "workload.worth=[0,10]"}
LOADS = {f"load {load}": [f"workload.load={load}"] for load in (0.6, 1, 1.5, 2.5)}
LOADS["cycling"] = ["workload.load=1.2", "workload.cycle=0.8", "workload.period=1500"]
CASES = {f"{worth}, {load}": [WORTHS[worth], *LOADS[load]] for worth in WORTHS for load in LOADS}
PRESETS = "market.preset=late-binding,spot,popcorn,metabroker,dirssg,nimrodg"
NO_BIDS = "workload.strategy=none"


def over_seeds(scenario: Path, settings: list[str], measure) -> float:
    """The mean of what `measure` makes of each seed's output folder."""
    def run(seed: int) -> float:
        with tempfile.TemporaryDirectory() as folder:
            command = [GRIDMARKET, "sim", scenario, "--seed", str(seed), "--out", f"{folder}/out"]
            subprocess.run(command + [f"--set={setting}" for setting in settings], check=True, capture_output=True)
            return measure(Path(folder) / "out")
    with ThreadPoolExecutor(2) as pool:
        return statistics.mean(pool.map(run, REPORTED_SEEDS))


def lp_bound(out: Path) -> float:
    # Debian's SciPy is for Debian's Python, which need not be the one that runs this.
    solver = ["/usr/bin/python3", ROOT / "bench/welfare_lp.py", out / "tasks.csv", str(CORES)]
    return float(subprocess.run(solver, check=True, capture_output=True).stdout)


def best_fixed_price(settings: list[str]) -> float:
    """Its welfare, with the price chosen in hindsight on the very seeds that are reported."""
    def at(prices: list[float]) -> list[dict]:
        return study(GRID, ["resource.price=" + ",".join(f"{price:.2f}" for price in prices)],
                     [*settings, NO_BIDS, "market.pricing=fixed"])
    coarse = [0.1, 0.6, 1.2, 2, 3, 4.5]
    _, around = max(zip((case["welfare"] for case in at(coarse)), coarse))
    return max(case["welfare"] for case in at([around * step for step in (0.7, 0.8, 0.9, 1, 1.1, 1.25)]))


@benchmark
def welfare() -> None:
    """the default auction and the clearing price, against an LP bound and the best fixed price"""
    for name, settings in CASES.items():
        bound = over_seeds(GRID, settings, lp_bound)
        default = 100 * study(GRID, [], settings)[0]["welfare"] / bound
        clearing = 100 * study(GRID, [], [*settings, NO_BIDS, "market.pricing=clearing"])[0]["welfare"] / bound
        fixed = 100 * best_fixed_price(settings) / bound
        row(f"{name}: the default, % of the bound", f"{default:.1f}", "95", default >= 95)
        lead = 0 if "cycling" in name else -1
        row("  the best fixed price", f"{fixed:.1f}", f"at most {default - lead:.1f}", default - fixed > lead)
        row("  clearing, with no bids", f"{clearing:.1f}", f"{fixed - 3:.1f}", clearing >= fixed - 3)


@benchmark
def shading() -> None:
    """what one user of 25 gains under the default by scaling its bids"""
    def surplus(out: Path) -> float:
        with (out / "users.csv").open() as file:
            return next(float(user["surplus"]) for user in csv.DictReader(file) if user["user"] == "ann")

    with tempfile.NamedTemporaryFile("w", suffix=".toml") as scenario:
        print(GRID.read_text(), "[[user]]", 'name = "ann"', sep="\n", file=scenario, flush=True)
        for name, settings in CASES.items():
            surpluses = {scale: over_seeds(Path(scenario.name), [*settings, f"user.ann.strategy={scale} * value"], surplus)
                         for scale in (1, 0.5, 0.75, 0.9, 1.1, 1.25, 1.5)}
            truthful = surpluses.pop(1)
            best = max(surpluses, key=surpluses.get)
            gain = 100 * (surpluses[best] / truthful - 1)
            row(f"{name}: the best scale's gain, %", f"{gain:+.1f}, at {best}", "3", gain <= 3)


@benchmark
def markets() -> None:
    """every preset's efficiency on 1,000 mixed resources, and on the KTH log with deadlines and values"""
    for name, scenario, settings in [
        ("1,000 resources", ROOT / "examples/mixed-grid.toml", ["workload.worth={lognormal=[4000,1]}"]),
        ("KTH", TRACES / "KTH-SP2.swf", ["workload.worth={lognormal=[20,1]}", "workload.slack=[1.5,4]", "workload.estimate=1"]),
    ]:
        if not scenario.exists():
            print(f"skipped: there is no {scenario}")
            continue
        ours, *others = study(scenario, [PRESETS], ["latency=0.05", *settings], SEEDS)
        best = max(other["efficiency_percent"] for other in others)
        row(f"{name}: late-binding, efficiency %", f"{ours['efficiency_percent']:.1f}", f"{best:.1f}", ours["efficiency_percent"] > best)
        for other in others:
            row(f"  {other['market.preset']}", f"{other['efficiency_percent']:.1f}")
