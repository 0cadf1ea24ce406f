"""Real nodes on loopback, with TLS, the sandbox, the journal and payment."""
import json
import os
import statistics
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from harness import GRIDMARKET, ROOT, benchmark, row, time_once, time_side_by_side

JOBS = 10_000


class Node:
    def __init__(self, folder, *options):
        self.folder = folder
        log = folder.with_suffix(".log")
        with log.open("w") as stream:
            self.process = subprocess.Popen(self.command("node", "--name", folder.name, *options), stderr=stream)
        while "is ready" not in log.read_text():
            if self.process.poll() is not None:
                raise SystemExit(log.read_text())
            time.sleep(0.005)

    def command(self, name, *words):
        return [str(word) for word in (GRIDMARKET, name, "--dir", self.folder, *words)]

    def ask(self, *words):
        return time_once(self.command(*words)).output.strip()

    def mebibytes(self, field, file="status"):
        lines = Path(f"/proc/{self.process.pid}/{file}").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(field + ":")) / 1024

    def processor_seconds(self):
        threads = Path(f"/proc/{self.process.pid}/task").iterdir()
        return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9


class Grid(ExitStack):
    """The first node added founds it."""

    def __init__(self):
        super().__init__()
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.nodes = []

    def add(self, cores, *options):
        joining = ["--join", self.nodes[0].ask("invite")] if self.nodes else []
        node = Node(self.folder / f"node{len(self.nodes)}", "--cores", cores, *joining, *options)
        self.callback(node.process.wait)
        self.callback(node.process.terminate)
        self.nodes.append(node)
        return node

    def seller_and_buyer(self):
        seller, buyer = self.add(2), self.add(0)
        buyer.ask("run", "--", "true")
        return seller, buyer


def peer_rate(name):
    """Jobs a second on Ray or Dask, under the Python in PEER_PYTHON; None if that lacks it."""
    command = [os.environ.get("PEER_PYTHON", "python3"), ROOT / "bench/peer_jobs.py", name, str(JOBS)]
    peer = subprocess.run(command, capture_output=True, text=True)
    if peer.returncode != 0:
        print(f"skipped {name}: {peer.stderr.strip().splitlines()[-1]}")
        return None
    return float(peer.stdout.split()[-1])


@benchmark
def jobs():
    """trivial jobs bought from a two-core seller, beside xargs, Ray and Dask"""
    with Grid() as grid:
        _, buyer = grid.seller_and_buyer()
        ours, xargs = (JOBS / timing.seconds for timing in time_side_by_side([
            buyer.command("submit", "--wait", "--array", f"1-{JOBS}", "--", "/bin/true"),
            ["sh", "-c", f"seq {JOBS} | xargs -P2 -n1 /bin/true"],
        ], runs=3))
    row("jobs a second", f"{ours:.0f}; xargs {xargs:.0f}", "level with xargs", ours >= xargs)
    for name in "ray", "dask":
        if theirs := peer_rate(name):
            row(f"  times {name}", f"{ours / theirs:.2f}; {name} {theirs:.0f}", "2", ours >= 2 * theirs)


@benchmark
def run_latency():
    """`run -- true` on another node, as a whole process"""
    with Grid() as grid:
        _, buyer = grid.seller_and_buyer()
        times = []
        for _ in range(51):
            time.sleep(0.1)
            times.append(1000 * time_once(buyer.command("run", "--", "true")).seconds)
    median = statistics.median(times)
    row("median", f"{median:.1f} ms; slowest {max(times):.1f} ms", "20 ms", median < 20)


@benchmark
def million_items():
    """an array of a million jobs"""
    with Grid() as grid:
        _, buyer = grid.seller_and_buyer()
        lines = grid.folder / "lines"
        lines.write_text("".join(f"sample-{number}.fastq\n" for number in range(1_000_000)))
        for array in ["--array", "1-1000000"], ["--each-line", lines]:
            submit = time_once(buyer.command("submit", *array, "--", "true"))
            row(f"submit {array[0]}", f"{submit.seconds:.3f} s", "1 s", submit.seconds < 1)
            time.sleep(2)
            job = submit.output.strip()
            for words in ["jobs"], ["jobs", job, "--json"], ["cancel", job]:
                row("  " + " ".join(words), f"{time_once(buyer.command(*words)).seconds:.3f} s")
        peak = buyer.mebibytes("VmHWM")
        row("the node's peak", f"{peak:.0f} MiB", "200 MiB", peak < 200)


def report_idle(nodes, seconds=10):
    before = [node.processor_seconds() for node in nodes]
    time.sleep(seconds)
    share = max(100 * (node.processor_seconds() - start) / seconds for node, start in zip(nodes, before))
    resident = max(node.mebibytes("VmRSS") for node in nodes)
    own = max(node.mebibytes("RssAnon") for node in nodes)
    row("resident, libraries included", f"{resident:.1f} MiB; {own:.1f} MiB its own", "20 MiB", resident < 20)
    median = statistics.median(node.mebibytes("VmRSS") for node in nodes)
    share_of_pages = statistics.mean(node.mebibytes("Pss", "smaps_rollup") for node in nodes)
    row("  the median; the mean with shared pages divided", f"{median:.1f} MiB; {share_of_pages:.1f} MiB")
    row("of a core", f"{share:.2f}%", "1%", share < 1)


@benchmark
def idle_node():
    """the busier of two idle nodes that have traded"""
    with Grid() as grid:
        report_idle(grid.seller_and_buyer())


def loopback_bytes():
    return int(Path("/sys/class/net/lo/statistics/tx_bytes").read_text())


@benchmark
def array_input():
    """an array of 40 items with one input of 64 MiB, on two sellers"""
    with Grid() as grid:
        grid.add(1), grid.add(1)
        buyer = grid.add(0)
        data = grid.folder / "data"
        data.write_bytes(os.urandom(64 << 20))
        before = loopback_bytes()
        job = buyer.ask("submit", "--array", "1-40", "--input", data, "--wait", "--", "test", "-s", "data")
        copies = (loopback_bytes() - before) / data.stat().st_size
        sellers = len({task["node"] for task in json.loads(buyer.ask("jobs", job.split()[0], "--json"))})
        row("copies of the input that crossed loopback", f"{copies:.2f} to {sellers} sellers", "one to each",
            round(copies) == sellers)


@benchmark
def hundred_nodes():
    """100 nodes on loopback"""
    with Grid() as grid:
        start = time.perf_counter()
        nodes = [grid.add(1) for _ in range(100)]
        started = time.perf_counter()
        for node in nodes:
            while sum(peer["state"] == "alive" for peer in json.loads(node.ask("peers", "--json"))) < 99:
                time.sleep(0.05)
        seconds = time.perf_counter() - started
        row("all know one another, after the last starts", f"{seconds:.1f} s; {started - start:.1f} s to start",
            "10 s", seconds < 10)
        report_idle(nodes)
