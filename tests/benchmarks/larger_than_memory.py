"""Tables in chunks: memory, time, agreement with the in-memory answer, workers and traffic.

python -m tests.benchmarks.larger_than_memory [PART ...] --scratch FOLDER

The tables are written to the scratch folder and deleted again; 10⁸ rows take 4 GB there.
"""

import logging
import resource
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import dask
import dask.array as da
import numpy as np
import pandas as pd
from distributed import Client, LocalCluster

import consensus_graph as cg
from tests.benchmarks.common import best_time, isolated, parser, print_table, timed

CHUNK = 1_000_000
IN_MEMORY = 10_000_000
RARE = 99
LOCAL = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": logging.ERROR}


def noisy(workloads, n_rows):
    """The members of `noisy_copies` with 30% noise, going on for any number of rows."""
    clean, truth = workloads.noisy_copies(1000, 20, 10, noise=0)
    names = clean[np.unique(truth, return_index=True)[1]]
    for start in range(0, n_rows, CHUNK):
        rng = np.random.default_rng(start)
        classes = np.repeat(rng.integers(10, size=(CHUNK, 1), dtype=np.int8), 20, axis=1)
        is_redrawn = rng.random(classes.shape, np.float32) < 0.3
        classes[is_redrawn] = rng.integers(10, size=is_redrawn.sum())
        yield names[classes, np.arange(20)]


def runs(workloads, n_rows):
    """The members of `kmeans_runs`, which label new points from the same blobs in every chunk."""
    from sklearn.cluster import KMeans
    from sklearn.datasets import make_blobs

    rng = np.random.default_rng(0)
    points, _, centres = make_blobs(
        100_000, 10, centers=10, cluster_std=3, random_state=0, return_centers=True
    )
    models = [
        KMeans(rng.integers(10, 31), init="random", n_init=1, max_iter=20, random_state=run).fit(
            points[rng.choice(len(points), 5000, replace=False)].astype(np.float32)
        )
        for run in range(20)
    ]
    for _ in range(0, n_rows, CHUNK):
        points = (centres[rng.integers(10, size=CHUNK)] + rng.normal(0, 3, (CHUNK, 10))).astype(np.float32)
        yield np.column_stack([model.predict(points).astype(np.int16) for model in models])


WORKLOADS = {"Noisy copies": noisy, "k-means runs": runs}


def saved(blocks, folder):
    """One file per chunk. The last ten rows of the fourth are a cluster of their own in every member."""
    folder.mkdir(exist_ok=True)
    for number, block in enumerate(blocks):
        if number == 3 and block.dtype.kind == "i":
            block[-10:] = RARE
        np.save(folder / f"{number:05}.npy", block)
    return sorted(folder.glob("*.npy"))


def opened(files):
    head = np.load(files[0], mmap_mode="r")
    return da.concatenate(
        [da.from_delayed(dask.delayed(np.load)(each), head.shape, head.dtype) for each in files]
    )


def finished(labels, confidence):
    """Compute every label and confidence, and keep only what shows the rare cluster."""
    n_rare = (labels == labels[4 * CHUNK - 1].compute()).sum()
    return int(dask.compute(n_rare, confidence.sum())[0])


def combined(files):
    result = cg.consensus(opened(files), random_state=0)
    return result.n_clusters, finished(result.labels, result.confidence)


def streamed(files):
    combined(files[:4])
    return timed(lambda: combined(files), 2)


def whole(files):
    labels = np.concatenate([np.load(each) for each in files])
    return best_time(lambda: cg.consensus(labels, random_state=0).to_frame(), 4)


def memory(tables):
    def rows():
        for name, files in tables.items():
            (seconds, (k, n_rare)), peak = isolated(streamed, files)
            reference = isolated(whole, files[: IN_MEMORY // CHUNK])[0] / min(IN_MEMORY, CHUNK * len(files))
            per_row = seconds / (CHUNK * len(files))
            yield name, peak, seconds, per_row * 1e6, reference * 1e6, per_row / reference, k, n_rare

    print_table(
        ["Input", "Peak GB", "Seconds", "µs a row", "In memory", "Ratio", "k", "Rare cluster"], rows()
    )


def agreement(workloads):
    inputs = {
        "Noisy copies": workloads.noisy_copies(CHUNK, 20, 10, noise=0.3)[0],
        "k-means runs": workloads.kmeans_runs(CHUNK)[0],
        "Noisy copies, 60%": workloads.noisy_copies(CHUNK, noise=0.6)[0],
    }
    chunkings = [-1, (100_000, -1), (7919, -1), (250_000, 7), ((1, 0, 600_000, 399_999), -1)]

    def rows():
        for name, labels in inputs.items():
            first, second = (cg.consensus(labels, random_state=seed).labels for seed in (0, 1))
            found = [
                cg.consensus(da.from_array(labels, each), random_state=0, n_jobs=1 + at % 2).labels.compute()
                for at, each in enumerate(chunkings)
            ]
            scores = (f"{cg.metrics.adjusted_rand(first, each):.5f}" for each in (found[0], second))
            yield name, *scores, all(np.array_equal(each, found[0]) for each in found)

    print_table(["Input", "ARI with in-memory", "Two in-memory seeds", "Same for all chunkings"], rows())


class Traffic:
    """Counts the bytes on the client's connections. Scheduler and client share a process, but no thread."""

    def __init__(self, client):
        from tornado.iostream import IOStream

        self.received = self.sent = 0
        read, write = IOStream.read_from_fd, IOStream.write_to_fd
        own = client.sync(self._thread)

        def reading(stream, buffer):
            size = read(stream, buffer)
            self.received += (size or 0) * (threading.get_ident() == own)
            return size

        def writing(stream, data):
            size = write(stream, data)
            self.sent += size * (threading.get_ident() == own)
            return size

        IOStream.read_from_fd, IOStream.write_to_fd = reading, writing

    async def _thread(self):
        return threading.get_ident()


def on_cluster(files, n_workers):
    with (
        LocalCluster(n_workers=n_workers, threads_per_worker=1, **LOCAL) as cluster,
        Client(cluster.scheduler_address) as client,
    ):
        combined(files[:8])
        traffic, measured = Traffic(client), []
        for part in (files[: len(files) // 4], files):
            traffic.received = traffic.sent = 0
            seconds, answer = timed(lambda part=part: combined(part), 1)
            measured.append((len(part), seconds, traffic.received / 1e6, traffic.sent / 1e6))
        sizes = cg.consensus(opened(files[:8]), random_state=0).overlap.toarray()
    return measured, answer, sizes


def workers(tables):
    def rows():
        for name, files in tables.items():
            one, two = (isolated(on_cluster, files, n_workers)[0] for n_workers in (1, 2))
            is_same = one[1] == two[1] and np.array_equal(one[2], two[2])
            for (n_chunks, alone, *_), (_, together, received, sent) in zip(one[0], two[0], strict=True):
                yield name, n_chunks, alone, together, alone / together, received, sent, is_same

    print_table(
        ["Input", "Chunks", "One worker, s", "Two", "Ratio", "MB to client", "MB from it", "Same"], rows()
    )


def on_tiny_chunks(labels, n_chunks):
    """The processor time of the scheduler and the client, which share this process."""
    with LocalCluster(n_workers=2, threads_per_worker=1, **LOCAL) as cluster, Client(cluster):
        table = da.from_array(labels, (len(labels) // n_chunks, -1)).map_blocks(np.copy)
        start, result = time.process_time(), cg.consensus(table, random_state=0)
        dask.compute(result.labels.max(), result.confidence.sum())
        return time.process_time() - start


def scheduling(workloads):
    labels = workloads.noisy_copies(200_000, 20, 10, noise=0.3)[0]
    few, many = (isolated(on_tiny_chunks, labels, n_chunks)[0] for n_chunks in (100, 1000))
    print_table(["Scheduler and client, ms a chunk"], [[(many - few) / 900 * 1000]])


def run_command(*arguments):
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "consensus_graph", "combine", *arguments], check=True)
    return time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e9


def command(tables, scratch):
    def rows():
        for name, files in tables.items():
            with tempfile.TemporaryDirectory(dir=scratch) as folder:
                (parts := Path(folder, "parts")).mkdir()
                for number, file in enumerate(files):
                    ids = pd.Index(np.arange(number * CHUNK, (number + 1) * CHUNK), name="cell")
                    pd.DataFrame(np.load(file), ids).add_prefix("run").to_parquet(parts / f"{number}.parquet")
                yield name, *isolated(run_command, parts, "-o", Path(folder, "out.parquet"))[0]

    print_table(["Parquet to Parquet", "Seconds", "Peak GB"], rows())


def blobs(n_rows):
    """Ten classes in 16 dimensions, and ten distant rows at the end of the fourth chunk."""
    centres = np.random.default_rng(0).uniform(-10, 10, (10, 16))
    for start in range(0, n_rows, CHUNK):
        points = centres[np.arange(CHUNK) % 10] + np.random.default_rng(start + 1).normal(0, 3, (CHUNK, 16))
        points[-10:] = points[-10:] / 10 + 40 if start == 3 * CHUNK else points[-10:]
        yield points


def clustered(files):
    start = time.perf_counter()
    model = cg.ConsensusClustering(random_state=0, n_jobs=-1, progress=False).fit(opened(files))
    n_rare, seconds = finished(model.labels_, model.confidence_), time.perf_counter() - start
    ari = cg.metrics.adjusted_rand(model.labels_[:CHUNK].compute(), np.arange(CHUNK) % 10)
    return seconds, model.n_clusters_, ari, n_rare


def features(scratch):
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        figures, peak = isolated(clustered, saved(blobs(IN_MEMORY), Path(folder)))
    print_table(
        ["10⁷ × 16 features", "Seconds", "k", "ARI", "Rare cluster", "Peak GB"], [("Blobs", *figures, peak)]
    )


def main():
    parts = ["memory", "agreement", "workers", "scheduling", "command", "features"]
    options = parser(__doc__, parts)
    options.add_argument("--rows", type=float, default=1e8)
    options.add_argument("--scratch", type=Path, help="where the tables are written")
    arguments = options.parse_args()
    wanted = arguments.parts or parts
    if "agreement" in wanted:
        agreement(arguments.workloads)
    if "scheduling" in wanted:
        scheduling(arguments.workloads)
    if "features" in wanted:
        features(arguments.scratch)
    with tempfile.TemporaryDirectory(dir=arguments.scratch) as folder:
        if {"memory", "workers", "command"} & {*wanted}:
            tables = {
                name: saved(make(arguments.workloads, int(arguments.rows)), Path(folder, make.__name__))
                for name, make in WORKLOADS.items()
            }
        if "memory" in wanted:
            memory(tables)
        if "workers" in wanted:
            workers(tables)
        if "command" in wanted:
            command(tables, folder)


if __name__ == "__main__":
    main()
