"""An upper bound on a run's welfare that is tighter than the simulator's: no task runs faster than on its own cores."""
import csv
import sys
from pathlib import Path

import numpy as np
from scipy.optimize import linprog
from scipy.sparse import coo_matrix

# Capacity is pooled within slots of this many seconds, which can only raise the bound.
SLOT = 20.0


def welfare_bound(tasks_csv: Path, cores: int) -> float:
    """For tasks with values and deadlines, on cores of speed 1 that cost nothing."""
    with tasks_csv.open() as file:
        tasks = list(csv.DictReader(file))
    submit, deadline, length, width, value = (
        np.array([float(task[column]) for task in tasks]) for column in ("submit", "deadline", "length", "cores", "value"))

    # One variable for each task and slot: the core-seconds that the task gets there.
    pairs = [(task, slot) for task in range(len(tasks))
             for slot in range(int(submit[task] // SLOT), int(deadline[task] // SLOT) + 1)]
    task, slot = np.array(pairs).T
    overlap = np.minimum(deadline[task], (slot + 1) * SLOT) - np.maximum(submit[task], slot * SLOT)
    variables = np.arange(len(pairs))
    uses = coo_matrix((np.ones(2 * len(pairs)), (np.r_[task, len(tasks) + slot], np.r_[variables, variables])))
    limits = np.r_[length * width, np.full(slot.max() + 1, cores * SLOT)]
    best = linprog(-(value / (length * width))[task], A_ub=uses, b_ub=limits,
                   bounds=np.c_[np.zeros(len(pairs)), overlap * width[task]], method="highs-ipm")
    assert best.success, best.message
    return float(-best.fun)


if __name__ == "__main__":
    print(welfare_bound(Path(sys.argv[1]), int(sys.argv[2])))
