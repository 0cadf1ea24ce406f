"""Prints the rate at which Ray or Dask runs /bin/true on two slots: peer_jobs.py ray|dask COUNT"""
import os
import subprocess
import sys
import time


def run_true(_):
    return subprocess.call(["/bin/true"])


def start_ray():
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    import ray

    ray.init(num_cpus=2, include_dashboard=False, _node_ip_address="127.0.0.1")
    task = ray.remote(run_true)
    return lambda items: ray.get([task.remote(item) for item in items])


def start_dask():
    from distributed import Client

    client = Client(n_workers=2, threads_per_worker=1, dashboard_address=None)
    return lambda items: client.gather(client.map(run_true, items, pure=False))


if __name__ == "__main__":
    run_all = {"ray": start_ray, "dask": start_dask}[sys.argv[1]]()
    count = int(sys.argv[2])
    run_all(range(100))
    start = time.perf_counter()
    run_all(range(count))
    print(count / (time.perf_counter() - start))
