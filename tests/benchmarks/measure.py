"""The cost of one call of a `skinsmith` function, in a process of its own.

The `cmds` figures are those of the command inside that call, and the Python ones add the decoding
of its result. Times leave out the stand-in's Python. They and the peaks still include its copies
of each array, and the cost of reaching it for each call.
"""

import ctypes
import gc
import multiprocessing
import resource
import time
from typing import NamedTuple

from maya import cmds
from stand_in.session import Meter, session

WARMED_BYTES = 400 << 20


class Cost(NamedTuple):
    milliseconds: float
    megabytes: float


class Measured(NamedTuple):
    command: Cost
    function: Cost
    calls: int
    bulk_calls: int
    values_read: int
    values_written: int


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def timed(work, baseline):
    started, in_host = time.perf_counter(), session.meter.seconds_in_host
    result = work()
    seconds = time.perf_counter() - started - (session.meter.seconds_in_host - in_host)
    return result, Cost(seconds * 1000, peak_megabytes() - baseline)


def with_traffic(command, function):
    meter, session.meter = session.meter, Meter()
    bulk = sum(meter.calls[f"MFnSkinCluster_{verb}Weights"] for verb in ("get", "set"))
    calls = sum(meter.calls.values())
    return Measured(command, function, calls, bulk, meter.values_read, meter.values_written)


def measured(command_name, function):
    """Returns what the function does, and its cost."""
    name = f"skinsmith{command_name}"
    command, costs, baseline = getattr(cmds, name), [], peak_megabytes()

    def timed_command(*objects, **flags):
        result, cost = timed(lambda: command(*objects, **flags), baseline)
        costs.append(cost)
        return result

    setattr(cmds, name, timed_command)
    session.meter = Meter()
    result, cost = timed(function, baseline)
    return result, with_traffic(costs[0], cost)


def in_own_process(function, *arguments):
    # Memory that is free but still resident would hide as much of the plug-in's.
    gc.collect()
    gc.freeze()
    ctypes.CDLL(None).malloc_trim(0)
    # As before each of xtask's own runs: memory that has been free for long may be slow to touch.
    len(b"1" * WARMED_BYTES)
    with multiprocessing.get_context("fork").Pool(1) as process:
        result = process.apply(function, arguments)
    gc.unfreeze()
    return result
