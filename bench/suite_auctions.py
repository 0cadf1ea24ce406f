"""Whole markets under batch binding, and backfilling on a real log."""
import json

from harness import GRIDMARKET, ROOT, TRACES, benchmark, row, time_once


@benchmark
def batch_binding():
    """100,000 tasks on 1,000 resources through a meta-broker, and in overload."""
    for preset in "metabroker", "popcorn":
        for load in 0.7, 1.5:
            timing = time_once([GRIDMARKET, "sim", ROOT / "bench/market.toml", "--json",
                                "--preset", preset, "--set", f"workload.load={load}"])
            row(f"{preset}, load {load}", f"{timing.seconds:.2f} s, {timing.mebibytes:.0f} MiB")


@benchmark
def backfill():
    """The mean wait on the KTH log under fcfs and backfill."""
    log = TRACES / "KTH-SP2.swf"
    if not log.exists():
        print(f"skipped: there is no {log}")
        return
    for scheduler in "fcfs", "backfill":
        output = time_once([GRIDMARKET, "sim", log, "--json", "--set", f"market.scheduler={scheduler}"]).output
        row(scheduler, f"{json.loads(output)['mean_wait']:.0f} s")
