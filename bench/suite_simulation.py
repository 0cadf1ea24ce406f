"""The simulator: beside SimGrid, under every policy, and at scale."""
import json
import tempfile

from harness import GRIDMARKET, ROOT, TRACES, benchmark, build, row, time_once, time_side_by_side

SIMGRID_OPTIONS = [
    "--cfg=contexts/factory:raw", "--cfg=contexts/stack-size:32", "--cfg=contexts/guard-size:0",
    "--cfg=network/model:Constant", "--cfg=network/latency-factor:0.05", "--log=root.thres:error",
]


def market(*settings, options=()):
    command = [GRIDMARKET, "sim", ROOT / "bench/market.toml", "--json", *options]
    return command + [word for setting in settings for word in ("--set", setting)]


@benchmark
def simgrid():
    """market.toml on both engines, beside the same messages on SimGrid"""
    baseline = [build("simgrid_market"), 1000, 100, 1000, *SIMGRID_OPTIONS]
    peer, direct, actors = time_side_by_side([baseline, market(), market(options=["--engine", "actors"])])
    row("SimGrid", f"{peer}; {peer.output.strip()}")
    for name, timing, goal in ("direct", direct, 25), ("actors", actors, 4):
        summary = json.loads(timing.output)
        row(f"{name} engine", f"{timing}; {summary['tasks']} tasks, {summary['messages']} messages")
        speedup = peer.seconds / timing.seconds
        row("  speed", f"{speedup:.1f} times SimGrid", f"{goal} times", speedup >= goal)
    share = direct.mebibytes / peer.mebibytes
    row("direct engine's memory", f"{share:.2f} of SimGrid's", "0.25", share <= 0.25)


@benchmark
def policies():
    """every preset and slot value on market.toml's grid"""
    values = {
        "preset": ["dirssg", "nimrodg", "late-binding", "popcorn", "metabroker"],
        "binding": ["late", "batch"],
        "pricing": ["fixed", "price * (1 + load^2)"],
        "admission": ["guarantee", "kapac"],
        "scheduler": ["time-shared", "round-robin", "edf", "backfill"],
        "selection": ["time", "rate", "random", "weighted", "ant-colony"],
        "discovery": ["push", "push-pull"],
        "matching": ["assignment", "correlation", "regression"],
    }
    cases = [[f"market.{slot}={value}"] for slot in values for value in values[slot]]
    cases += [["market.binding=batch", f"market.auction={name}"] for name in ("first-price", "second-price", "double")]
    base, *timings = time_side_by_side([market()] + [market(*case) for case in cases], runs=3)
    for case, timing in zip(cases, timings):
        ratio = timing.seconds / base.seconds
        row(" ".join(case).replace("market.", ""), f"{timing}; {ratio:.1f} times", "5 times", ratio <= 5)


@benchmark
def growth():
    """ten times the tasks, the resources or the backlog"""
    overload = ["workload.load=2", "resource.count=100", "workload.users=100"]
    for preset in "dirssg", "late-binding":
        for what, common, small, large in [
            ("tasks", [], "workload.tasks_per_user=100", "workload.tasks_per_user=1000"),
            ("resources", [], "resource.count=1000", "resource.count=10000"),
            ("backlog", overload, "workload.tasks_per_user=200", "workload.tasks_per_user=2000"),
            ("overload with deadlines", overload + ["workload.slack=[1.5,4]"],
             "workload.tasks_per_user=200", "workload.tasks_per_user=2000"),
        ]:
            common = [f"market.preset={preset}", *common]
            before, after = time_side_by_side([market(*common, small), market(*common, large)], runs=3)
            ratio = after.seconds / before.seconds
            row(f"{preset}: {what}", f"{before.seconds:.2f} s to {after}; {ratio:.1f} times", "15 times", ratio <= 15)


@benchmark
def huge():
    """100,000 resources and 10 million tasks, with keep-alives"""
    timing = time_once(market("resource.count=100000", "workload.tasks_per_user=10000", "market.keep_alive=30"))
    row(f"{json.loads(timing.output)['messages']} messages", timing, "120 s, 4096 MiB",
        timing.seconds < 120 and timing.mebibytes < 4096)


@benchmark
def log():
    """the RICC log's 447,784 jobs, with all output files"""
    trace = TRACES / "RICC-2010-2.swf.gz"
    if not trace.exists():
        print(f"skipped: there is no {trace}")
        return
    with tempfile.TemporaryDirectory() as out:
        [timing] = time_side_by_side([[GRIDMARKET, "sim", trace, "--out", out]], runs=3)
    row("sim --out", timing, "5 s", timing.seconds < 5)


@benchmark
def study():
    """a study of 1,000 runs of the paper's scenario"""
    with tempfile.TemporaryDirectory() as out:
        timing = time_once([GRIDMARKET, "study", ROOT / "examples/dirssg.toml", "--seeds", 100, "--out", out,
                            "--vary", "workload.load=0.5,0.7,0.9,1.08,1.3", "--vary", "market.preset=dirssg,nimrodg"])
    row("five loads, two presets, 100 seeds", timing, "15 s", timing.seconds < 15)
