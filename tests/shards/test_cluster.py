"""Real schedulers and workers, on loopback."""

import json
import os
import socket
from contextlib import suppress
from pathlib import Path

import dask.array as da
import numpy as np
import psutil
import pytest
from distributed import LocalCluster

import hopfield as hf
from hopfield.cli import main
from hopfield.kernels.threads import thread_count
from hopfield.memories import bit_search
from tests.memories.plain import flipped, random_signs

PATTERNS = random_signs(0, 40, 200)
CUES = flipped(PATTERNS, 0.1)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_shards_are_made_on_the_workers_and_stay_there(client, tmp_path):
    def noting_the_process(block):
        with (tmp_path / "makers").open("a") as log:
            log.write(f"{os.getpid()}\n")
        return block

    array = da.from_array(PATTERNS, chunks=(10, -1))
    array = array.map_blocks(noting_the_process, meta=PATTERNS[:0])
    memory = hf.ShardedMemory(hf.DenseMemory(), client=client).store(array)
    for _ in range(2):
        assert list(memory.recall(CUES).index) == list(range(40))
    makers = [int(line) for line in (tmp_path / "makers").read_text().split()]
    assert len(makers) == 4
    assert os.getpid() not in makers


def test_a_worker_killed_during_a_recall_costs_nothing(client, tmp_path):
    memory = hf.ShardedMemory(hf.DenseMemory(), client=client)
    memory.store(da.from_array(PATTERNS, chunks=(10, -1))).save("memory")
    memory, before = hf.load("memory", client=client), set(client.run(os.getpid).values())
    (tmp_path / "fuse").touch()

    def arm(fuse):
        search = bit_search.leaders

        def dying_once(*arguments):
            with suppress(FileNotFoundError):
                fuse.unlink()
                os.kill(os.getpid(), 9)
            return search(*arguments)

        bit_search.leaders = dying_once

    client.run(arm, tmp_path / "fuse")
    assert list(memory.recall(CUES).index) == list(range(40))
    client.wait_for_workers(2, timeout=120)
    assert len(before - set(client.run(os.getpid).values())) == 1


def test_a_local_cluster_listens_on_loopback_only(client):
    processes = map(psutil.Process, [os.getpid(), *client.run(os.getpid).values()])
    sockets = [each for process in processes for each in process.net_connections()]
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}


def test_workers_do_not_oversubscribe_the_cores(client):
    assert set(client.run(thread_count).values()) == {1}
    assert sum(client.nthreads().values()) <= max(thread_count(), 2)


@pytest.mark.parametrize("accepts", [False, True])
def test_an_unreachable_scheduler_is_named(accepts):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if accepts:
            silent.listen()
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(ConnectionError, match=address), hf.dask.connect(address, 0.2):
            pass


def test_a_malformed_address_is_named():
    with pytest.raises(ValueError, match="expected HOST:PORT"), hf.dask.connect("127.0.0.1:abc"):
        pass


def test_a_scheduler_without_workers_is_named():
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        address = cluster.scheduler_address
        with pytest.raises(ConnectionError, match="no workers"), hf.dask.connect(address, 2):
            pass


def test_a_result_outlives_its_client_and_the_memory_says_what_it_lacks(client):
    with hf.dask.connect(client.scheduler.address, 60) as second:
        memory = hf.ShardedMemory(hf.DenseMemory(), client=second).store(PATTERNS)
        result = memory.recall(CUES)
    np.testing.assert_allclose(result.energy, -200)
    with pytest.raises(ConnectionError, match="closed"):
        memory.recall(CUES)


def test_a_sweep_gives_the_same_table_on_a_cluster(client):
    options = {"neurons": 60, "loads": [0.1, 0.2], "trials": 4, "noise": 0.1, "seed": 3}
    here, there = (
        hf.analysis.capacity(lambda: hf.Hopfield("hebb"), **options, executor=executor)
        for executor in (None, client.get_executor())
    )
    np.testing.assert_equal(dict(there), dict(here))
    assert here["low"][1] < here["high"][1]  # The trials differ: Dask did not merge them.


def test_a_search_gives_the_same_answer_on_a_cluster(client):
    problem = hf.optimize.Qubo(np.random.default_rng(0).integers(-9, 10, (40, 40)))
    here, there = (
        hf.optimize.solve(problem, sweeps=20, searches=3, seed=1, executor=executor)
        for executor in (None, client.get_executor())
    )
    np.testing.assert_array_equal(there.answer, here.answer)


def test_the_commands_work_on_a_cluster_and_on_its_folder(client, capsys):
    def run(line, status=0):
        assert main(line.split()) == status
        return capsys.readouterr()

    def recalled(options):
        return [cue["index"] for cue in json.loads(run(f"recall m cues.npy --json {options}").out)]

    cluster = f"--scheduler {client.scheduler.address}"
    for name, rows in {"a": PATTERNS[:15], "b": PATTERNS[15:30], "c": PATTERNS[30:]}.items():
        np.save(name, rows)
    np.save("cues", CUES)
    run(f"store a.npy b.npy -o m {cluster}")
    assert len(list(Path("m").glob("shard-*"))) == 2
    assert "--force" in run("store a.npy -o m --sharded", 2).err
    run("add m c.npy")
    assert recalled(cluster) == recalled("") == recalled("--workers 1") == list(range(40))
    assert "39" in run("forget m 0").out
    assert "39" in run("info m").out
    assert "only one" in run(f"recall m cues.npy --workers 1 {cluster}", 2).err
