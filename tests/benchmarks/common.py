"""What the benchmark scripts share: timing, memory, tables and inputs."""

import argparse
import importlib.util
import multiprocessing
import resource
import time
import warnings
from pathlib import Path

import numpy as np

import consensus_graph as cg
from tests import planted

warnings.simplefilter("ignore", cg.ConsensusWarning)


def parser(description, parts=()):
    """A parser whose positional arguments pick the parts of a benchmark to run."""
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument(
        "parts", nargs="*", metavar="PART", help=f"any of: {', '.join(parts)} (default: all)"
    )
    arguments.add_argument(
        "--workloads", type=load_module, default=planted, help="a file to use for tests/planted.py"
    )
    return arguments


def load_module(path):
    spec = importlib.util.spec_from_file_location(Path(path).stem, path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def timed(work, repeats=3):
    """The best wall time, and the last result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def best_time(work, repeats=3):
    return timed(work, repeats)[0]


def peak_gb():
    """The most memory that this process has held."""
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) * 1024 / 1e9


def isolated(function, *args, start="spawn", cap_gb=None, seconds=None):
    """Call a function in a process of its own. Returns (result, peak GB), or None past `seconds`."""
    context = multiprocessing.get_context(start)
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_report, args=(sender, function, args, cap_gb))
    process.start()
    sender.close()
    try:
        return receiver.recv() if receiver.poll(seconds) else None
    finally:
        process.kill()
        process.join()


def _report(sender, function, args, cap_gb):
    if cap_gb:
        resource.setrlimit(resource.RLIMIT_AS, (int(cap_gb * 1e9),) * 2)
    sender.send((function(*args), peak_gb()))


def print_table(header, rows):
    """A Markdown table, printed row by row as the rows are made."""
    print("\n| " + " | ".join(header) + " |\n|" + "---|" * len(header), flush=True)
    for row in rows:
        cells = (f"{cell:.3f}" if isinstance(cell, float | np.floating) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |", flush=True)
