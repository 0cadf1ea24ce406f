"""Parts that a program of their own measures."""
from harness import benchmark, build, time_once


def run_program(target):
    print(time_once([build(target)]).output, end="")


@benchmark
def auctions():
    """each auction and the calendar, at 10,000 and 100,000"""
    run_program("bench_auctions")


@benchmark
def matching():
    """every matching technique, on 1,600 and 100,000 resources"""
    run_program("bench_matching")


@benchmark
def staging():
    """staging 1 GiB, beside a plain TLS copy"""
    run_program("bench_staging")


@benchmark
def gossip():
    """keep-alive traffic for each of 100 to 10,000 nodes"""
    run_program("bench_gossip")
