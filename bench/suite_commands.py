"""Every command that no other benchmark times, on an input of the usual size and of ten times that."""
import random
import re
import tempfile
import time
import urllib.request
from pathlib import Path

from harness import GRIDMARKET, ROOT, benchmark, row, time_once, time_side_by_side
from suite_nodes import Grid

MOST_GROWTH = 15


def compare(sizes, small, large):
    """Each of the two maps a command to its seconds."""
    print(sizes)
    for what in small:
        ratio = large[what] / small[what]
        row("  " + what, f"{1000 * small[what]:.0f} ms to {1000 * large[what]:.0f} ms; {ratio:.1f} times",
            f"{MOST_GROWTH} times", ratio <= MOST_GROWTH)


def median_seconds(commands, runs=3):
    return {what: time_side_by_side([command], runs)[0].seconds for what, command in commands.items()}


def write_log(file, jobs, dice):
    """1,000 s of arrivals, with heavy-tailed lengths and widths, from users of very unequal activity."""
    with file.open("w") as log:
        log.write("user,submit,length,cores,deadline\n")
        now = 0
        for _ in range(jobs):
            now += dice.expovariate(jobs / 1000)
            length = min(dice.lognormvariate(4, 1.5), 20_000) + 1
            deadline = f"{now + 10 * length:.0f}" if dice.random() < 0.3 else ""
            user = int(dice.paretovariate(0.5)) % (jobs // 100)
            log.write(f"u{user},{now:.1f},{length:.1f},{2 ** int(dice.expovariate(1) % 5)},{deadline}\n")


def write_resources(file, count, dice):
    file.write_text("".join(
        f'[[resource]]\nname = "r{number}"\nsite = "s{number // 50}"\ncores = {dice.choice([4, 16, 64])}\n'
        f"speed = {dice.uniform(0.5, 3):.2f}\nprice = {dice.randint(1, 9)}\n"
        f'attributes = {{ os = "{dice.choice(["linux", "bsd"])}", memory = "{dice.choice([2, 8, 64])}GB", '
        f'clock = "{dice.uniform(1, 4):.1f}GHz", cpu_load = {dice.random():.2f} }}\n'
        for number in range(count)) + "[workload]\nusers = 1\ntasks_per_user = 1\nload = 1\nlength = 60\n")


def time_on_files(scale):
    dice = random.Random(scale)
    with tempfile.TemporaryDirectory() as name:
        log, grid, out = (Path(name, file) for file in ("jobs.csv", "grid.toml", "out"))
        write_log(log, 10_000 * scale, dice)
        write_resources(grid, 1_000 * scale, dice)
        match = ["match", "--resources", grid, "--require", "memory >= 8GB and os == linux"]
        requests = [word for number in range(10) for word in ("--request", f"cores >= {number + 1}; max clock")]
        study = ["study", ROOT / "examples/kapac.toml", "--vary", "market.selection=time,rate", "--seeds", 2 * scale]
        commands = {
            "trace": ["trace", log],
            "match": [*match, "--prefer", "clock >= 3GHz weight 2, min cpu_load"],
            "match --xml": [*match, "--xml"],
            "match, ten requests": ["match", "--resources", grid, *requests],
            "sim": ["sim", grid, "--trace", log],
            "sim --out": ["sim", grid, "--trace", log, "--out", out],
            "study": study,
            "explore": ["explore", "--seeds", 50 * scale],
        }
        return median_seconds({what: [GRIDMARKET, *words] for what, words in commands.items()})


def time_fetch(url):
    start = time.perf_counter()
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as response:
        response.read()
    return time.perf_counter() - start


def time_on_nodes(scale):
    with Grid() as grid:
        founder = grid.add(2)
        buyer = grid.add(0, "--http", 0)
        for _ in range(3 * scale - 2):
            grid.add(1)
        array = buyer.ask("submit", "--array", f"1-{2_000 * scale}", "--", "echo", "{}")
        buyer.ask("wait", array)
        later = ["reserve", "--for", "1m", "--at"]
        bookings = [buyer.ask(*later, f"+{60 + 2 * number}m") for number in range(30 * scale)]
        waiting = [buyer.ask("submit", "--reservation", booking, "--", "true") for booking in bookings]

        seconds = median_seconds({" ".join(words).replace(array, "ID"): buyer.command(*words) for words in [
            ["peers"], ["prices"], ["balance"], ["ledger"], ["ledger", "--json"], ["jobs"], ["jobs", array],
            ["logs", array], ["logs", f"{array}.500"], ["wait", array], ["reservations"], ["doctor"],
        ]})
        for words in [*later, "+30m"], ["cancel", waiting[0]], ["release", bookings[1]]:
            seconds[words[0]] = time_once(buyer.command(*words)).seconds
        seconds["invite"] = time_once(founder.command("invite")).seconds
        page = re.search(r"http://\S+", buyer.folder.with_suffix(".log").read_text()).group()
        seconds["the dashboard"] = time_fetch(page)
        seconds["/metrics"] = time_fetch(page.replace("/?", "/metrics?"))
        return seconds


@benchmark
def commands():
    """the other commands, on small and on large inputs"""
    with tempfile.TemporaryDirectory() as out:
        for what, seconds in median_seconds({
            "--help": [GRIDMARKET, "--help"],
            "demo": [GRIDMARKET, "demo"],
            "demo --out": ["sh", "-c", f'"$0" demo --out "$(mktemp -dp {out})"', GRIDMARKET],
        }).items():
            row(what, f"{1000 * seconds:.0f} ms")
    compare("10,000 jobs, 1,000 resources, 2 seeds and 50 scenarios; then ten times each",
            time_on_files(1), time_on_files(10))
    compare("3 nodes, 2,000 ended tasks, 30 bookings and 30 waiting jobs; then ten times each",
            time_on_nodes(1), time_on_nodes(10))
