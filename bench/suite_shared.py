"""Shared files, on real nodes."""
import os
import time
from pathlib import Path

from harness import benchmark, row, time_once, time_side_by_side
from suite_nodes import Grid

FILES = 8000
FILE_BYTES = 62_500
ITEMS = 4000
SELLER_CORES = 2


def loopback_bytes():
    return int(Path("/sys/class/net/lo/statistics/tx_bytes").read_text())


@benchmark
def shared():
    """500 MB in 8,000 files that a seller already has: a job's start, an item, and a changed file."""
    with Grid() as grid:
        seller, buyer = grid.seller_and_buyer()
        data = grid.folder / "data"
        for number in range(FILES):
            (data / str(number % 80)).mkdir(parents=True, exist_ok=True)
            (data / str(number % 80) / str(number)).write_bytes(os.urandom(FILE_BYTES))
        time.sleep(0.1)
        plain = buyer.command("run", "--", "true")
        sharing = buyer.command("run", "--shared", data, "--", "true")
        row("the first job, which sends them", f"{time_once(sharing).seconds:.1f} s")

        without, with_files = time_side_by_side([plain, sharing], runs=21)
        extra = (with_files.seconds - without.seconds) * 1000
        row("a later job, beyond one without them", f"{extra:.0f} ms, beyond {without.seconds * 1000:.0f} ms",
            "within 60 ms", extra <= 60)

        array = ["submit", "--wait", "--array", f"1-{ITEMS}"]
        without, with_files = time_side_by_side(
            [buyer.command(*array, "--", "true"), buyer.command(*array, "--shared", data, "--", "true")], runs=3)
        extra = (with_files.seconds - without.seconds) * 1000 * SELLER_CORES / ITEMS
        row("each item's time on its core, beyond one without them", f"{extra:.2f} ms", "within 2 ms", extra <= 2)

        (data / "0/0").write_bytes(os.urandom(FILE_BYTES))
        before = loopback_bytes()
        seconds = time_once(sharing).seconds
        sent = loopback_bytes() - before
        row("after one file of 62.5 kB changes", f"{sent / 1000:.0f} kB sent, in {seconds:.2f} s",
            "that file and the list", sent < FILE_BYTES + 100 * FILES)

        before = [node.mebibytes("VmHWM") for node in (buyer, seller)]
        with (grid.folder / "large").open("wb") as large:
            for _ in range(2000):
                large.write(os.urandom(1_000_000))
        buyer.ask("run", "--shared", grid.folder / "large", "--", "true")
        for name, node, peak in zip(("buyer", "seller"), (buyer, seller), before):
            after = node.mebibytes("VmHWM")
            row(f"the {name}'s peak memory, then with a file of 2 GB", f"{peak:.0f} MiB, then {after:.0f} MiB",
                "does not follow the size", after < peak + 64)
