"""A sharded memory of 20 million patterns: on one and two workers, and under a memory cap."""

import resource
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import dask.array as da
import numpy as np

import hopfield as hf
from benchmarks.rows import Figure, Race, duration, time_call
from hopfield.kernels.threads import use_threads

SHARDS, SHARD, BITS, CUES = 40, 500_000, 1024, 1024
CAP = SHARDS * SHARD * BITS // 8 // 4

CAPPED_RECALL = """
import resource, sys, time
import numpy as np
import hopfield as hf

start = time.perf_counter()
result = hf.load(sys.argv[1]).recall(np.load(sys.argv[2]))
seconds = time.perf_counter() - start
np.save(sys.argv[2], result.index)
print(seconds, open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


def random_patterns(shards, size):
    packed = da.random.default_rng(0).integers(
        0, 2**64, (shards * size, BITS // 64), dtype=np.uint64, chunks=(size, -1)
    )
    return packed.map_blocks(
        lambda block: np.unpackbits(block.view(np.uint8), axis=1).view(bool),
        chunks=(size, BITS),
        dtype=bool,
    )


def cues_for(memory, count):
    chosen = np.random.default_rng(0).choice(len(memory), count)
    return chosen, hf.corrupt(memory.take(chosen), flips=0.2, seed=0)


def rows(data):
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))

        @cache
        def client(workers):
            with use_threads(workers):  # One thread for each worker.
                return stack.enter_context(hf.dask.local_cluster(workers))

        @cache
        def memory(workers):
            if workers == 1:
                return hf.load(folder(), client=client(1))
            empty = hf.ShardedMemory(hf.DenseMemory(), client=client(workers))
            return empty.store(random_patterns(SHARDS, SHARD), check=False)

        @cache
        def folder():
            memory(2).save(scratch / "memory")
            return scratch / "memory"

        @cache
        def batch():
            return cues_for(memory(2), CUES)

        def cost_of_a_task():
            empty = hf.ShardedMemory(hf.DenseMemory(), client=client(2))
            tiny = empty.store(random_patterns(400, 64), check=False)
            cues = cues_for(tiny, CUES)[1]
            costs = (
                np.median([time_call(lambda some=some: tiny.recall(some)) for _ in range(3)]) / 400
                for some in (cues[:1], cues)
            )
            return "{} with one cue, {} with 1,024".format(*map(duration, costs))

        def under_a_cap():
            chosen, cues = batch()
            np.save(scratch / "cues.npy", cues)
            seconds, kilobytes = subprocess.check_output(
                [sys.executable, "-c", CAPPED_RECALL, folder(), scratch / "cues.npy"],
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP)),
            ).split()
            right = np.mean(np.load(scratch / "cues.npy") == chosen)
            return f"{duration(float(seconds))}, {right:.0%} right, peak {int(kilobytes) >> 10} MiB"

        def building():
            client(2)
            start = time.perf_counter()
            folder()
            return duration(time.perf_counter() - start)

        yield Figure("Cost of a shard's task, two workers", cost_of_a_task)
        yield Figure("Drawing, storing and saving 20 million × 1,024 bits", building)
        yield Race(
            "20 million × 1,024 bits, 1,024 cues, two one-thread workers",
            "one such worker",
            lambda: memory(2).recall(batch()[1]).index,
            lambda: memory(1).recall(batch()[1]).index,
            lambda two, one: (two == batch()[0]).all() and (one == two).all(),
            repeats=3,
        )
        yield Figure("The same 2,560 MB with no cluster, under a cap of 640 MB", under_a_cap)
