"""The policies' results, for the tables in docs/research/pricing.md."""
import json

from harness import GRIDMARKET, ROOT, TRACES, benchmark, row, time_once

# Policies are tuned on seeds 1 to 20, and never on these.
SEEDS = ["--seed", 1001, "--seeds", 20]
PAPER = ROOT / "examples/dirssg.toml"
LOADS = "workload.load=0.5,0.7,0.9,1.08,1.3"
DEADLINES = "workload.slack=[1.5,4]"


def study(scenario, vary, settings=(), seeds=SEEDS):
    """One dictionary of means for each combination of the varied values."""
    command = [GRIDMARKET, "study", scenario, "--json", *seeds]
    command += [word for axis in vary for word in ("--vary", axis)]
    command += [word for setting in settings for word in ("--set", setting)]
    return json.loads(time_once(command).output)


def duels(name, scenario, *settings, seeds=SEEDS):
    """Yields a title, and the means of dirssg and late-binding: as it is and sharing cores, without latency and with it."""
    if not scenario.exists():
        print(f"skipped: there is no {scenario}")
        return
    for latency in 0, 50:
        common = [f"latency={latency / 1000}", *settings]
        theirs, ours = study(scenario, ["market.preset=dirssg,late-binding"], common, seeds)
        yield f"{name}, {latency} ms", theirs, ours
        sharing, = study(scenario, ["market.scheduler=time-shared"], ["market.preset=late-binding", *common], seeds)
        yield f"{name}, {latency} ms, sharing cores", theirs, sharing


def both(key, theirs, ours):
    return f"{ours[key]:.2f} (dirssg {theirs[key]:.2f})"


def check_work(theirs, ours, share=1):
    key = "work_on_time_percent"
    row("  work on time, %", both(key, theirs, ours), f"{share} of dirssg's", ours[key] >= share * theirs[key])


def check_messages(theirs, ours):
    key = "messages_per_task"
    row("  messages a task", both(key, theirs, ours), "25", ours[key] <= 25)


def check_cost(title, theirs, ours):
    ratio = ours["mean_cost"] / theirs["mean_cost"]
    row(f"{title}: mean cost", f"{ratio:.3f} of dirssg's", "1.05", ratio <= 1.05)


def check_missed(title, theirs, ours, share):
    key = "on_time_percent"
    ratio = (100 - ours[key]) / (100 - theirs[key])
    row(f"{title}: missed", f"{ratio:.3f}; on time {both(key, theirs, ours)}", f"{share} of dirssg's", ratio <= share)


@benchmark
def late_binding():
    """late-binding against dirssg, on 20 seeds that it was not tuned on"""
    for title, theirs, ours in duels("load 1.08", PAPER):
        row(f"{title}: on time, %", both("on_time_percent", theirs, ours), "99.9", ours["on_time_percent"] >= 99.9)
        check_work(theirs, ours)
        check_messages(theirs, ours)

    for share, *case in [
        (0.15, "load 1.3", PAPER, "workload.load=1.3"),
        (0.7, "1,200 tasks a user", PAPER, "workload.load=1.3", "workload.tasks_per_user=1200"),
        (0.1, "1,000 resources", ROOT / "examples/mixed-grid.toml"),
    ]:
        for title, theirs, ours in duels(*case):
            check_missed(title, theirs, ours, share)
            check_work(theirs, ours)
            check_messages(theirs, ours)

    for load in 0.5, 0.7, 0.9, 1.08, 1.3:
        for duel in duels(f"load {load}", PAPER, f"workload.load={load}"):
            check_cost(*duel)

    kth = TRACES / "KTH-SP2.swf"
    for case in [
        ("KTH, exact estimates", kth, DEADLINES, "workload.estimate=1"),
        ("KTH, users' estimates", kth, DEADLINES),
        ("NASA", TRACES / "NASA-iPSC-1993-3.1-cln.swf.gz", DEADLINES),
    ]:
        for title, theirs, ours in duels(*case):
            row(f"{title}: tasks on time", both("on_time", theirs, ours), "dirssg's", ours["on_time"] >= theirs["on_time"])
            check_work(theirs, ours, 0.95)

    # With one resource and no deadlines to draw, every seed gives the same run.
    for title, _, ours in duels("KTH as it is", kth, seeds=["--seeds", 1]):
        hours = ours["max_wait"] / 3600
        row(f"{title}: longest wait", f"{hours:.1f} h; {ours['on_time']:.0f} of {ours['tasks']:.0f} ran", "100 h",
            hours < 100 and ours["on_time"] == ours["tasks"])


@benchmark
def leases():
    """late-binding against dirssg with a node's lease of 15 s and 50 ms of latency, and under faults"""
    def duel(scenario, *settings):
        return study(scenario, ["market.preset=dirssg,late-binding"], ["latency=0.05", "market.lease=15", *settings])

    theirs, ours = duel(PAPER)
    row("load 1.08: on time, %", both("on_time_percent", theirs, ours), "99.9", ours["on_time_percent"] >= 99.9)
    check_work(theirs, ours)
    check_messages(theirs, ours)
    for share, title, *case in [
        (0.15, "load 1.3", PAPER, "workload.load=1.3"),
        (0.7, "1,200 tasks a user", PAPER, "workload.load=1.3", "workload.tasks_per_user=1200"),
        (0.1, "1,000 resources", ROOT / "examples/mixed-grid.toml"),
    ]:
        theirs, ours = duel(*case)
        check_missed(title, theirs, ours, share)
        check_work(theirs, ours)
        check_messages(theirs, ours)
    for load in 0.5, 0.7, 0.9, 1.08, 1.3:
        check_cost(f"load {load}", *duel(PAPER, f"workload.load={load}"))
    row("faults.toml: wasted core-seconds", both("wasted_work", *duel(ROOT / "examples/faults.toml")))


def interval(means, key, digits=1):
    return f"{means[key]:.{digits}f} ± {means[key + '_ci95']:.{digits}f}"


@benchmark
def presets():
    """every preset on the paper's grid, as load rises"""
    for case in study(PAPER, [LOADS, "market.preset=dirssg,nimrodg,popcorn,metabroker,late-binding"]):
        row(f"load {case['workload.load']}, {case['market.preset']}",
            f"on time {interval(case, 'on_time_percent')}%, work {case['work_on_time_percent']:.1f}%, "
            f"cost {case['mean_cost']:.0f}, wait {case['mean_wait']:.1f} s, {case['messages_per_task']:.1f} messages")


@benchmark
def dynamic_pricing():
    """what dirssg's load prices change from fixed ones, paired on seeds"""
    for users, settings in ("ample money", []), ("budgets", ["workload.worth=[500,3000]", "workload.strategy=none"]):
        cases = study(PAPER, [LOADS, "market.pricing=fixed,load"], settings)
        for fixed, dynamic in zip(cases[::2], cases[1::2]):
            change = dynamic["difference"]
            row(f"{users}, load {fixed['workload.load']}",
                f"on time {fixed['on_time_percent']:.1f}% by {interval(change, 'on_time_percent', 2)}, "
                f"cost {fixed['mean_cost']:.0f} by {interval(change, 'mean_cost', 0)}, "
                f"revenue times {dynamic['revenue'] / fixed['revenue']:.2f}, "
                f"balance {fixed['balance']:.2f} by {interval(change, 'balance', 3)}")
