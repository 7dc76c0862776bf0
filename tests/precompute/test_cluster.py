"""Builds on Dask, with real worker processes on loopback, and on other executors."""

import multiprocessing
import os
import signal
import socket
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest

import hexlos
from hexlos.precompute import cluster
from tests import naive
from tests.precompute.builds import Stop, built, hills, names, once_at, resumed_share, stop_at
from tests.random_maps import random_walls
from tests.tools import library

KILL = getattr(signal, "SIGKILL", signal.SIGTERM)
LARGE = hills(side=130)


def dask_or_skip():
    if sys.platform == "win32" and "WINEPREFIX" in os.environ:
        pytest.skip("Dask waits for ever for a coarse tick of the clock, which Wine does not give")
    return library("distributed")


def local_cluster(workers, processes):
    return dask_or_skip().LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        processes=processes,
        protocol="tcp://",
        host="127.0.0.1",
        dashboard_address=None,
        # Even with no dashboard the scheduler serves HTTP, by default on a fixed port.
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )


@pytest.fixture(scope="module")
def client():
    built(LARGE)  # fills the compile cache for the workers
    with local_cluster(2, processes=True) as workers, workers.get_client() as client:
        yield client


def assert_built(path):
    assert (path.read_bytes() == built(LARGE), names(path.parent)) == (True, ["map.h5"])


def test_each_worker_gets_the_map_once_even_if_idle_copies_are_dropped(client, tmp_path):
    def of_the_map(keys):
        return [key for key in keys if str(key).startswith("hexlos-map")]

    def transfers(dask_worker):
        return sum(len(of_the_map(each["keys"])) for each in dask_worker.transfer_incoming_log)

    def drop_idle_copies(done, total):
        # Not before each worker has used its copy, and the batches then under way are back: the
        # copy could go between a worker's asking for the map and the batch that answers it.
        settled.append(any(settled) or all(client.run(lambda: bool(cluster._prepared)).values()))
        if sum(settled) > 6:
            client.amm.run_once()
            holders = client.who_has()
            copies.extend(len(holders[key]) for key in of_the_map(holders))
        else:
            time.sleep(0.02)

    settled, copies = [], []
    client.amm.stop()
    client.run(lambda: cluster._prepared.clear())
    client.run(lambda hexmap: hexlos.build(hexmap).close(), LARGE)  # so that neither starts late
    before = client.run(transfers)
    hexlos.build(LARGE, tmp_path / "map.h5", executor=client, progress=drop_idle_copies).close()
    assert_built(tmp_path / "map.h5")
    # One worker has it from the scheduler, and the other from that one.
    received = [count - before[worker] for worker, count in client.run(transfers).items()]
    assert sorted(received) == [0, 1]
    assert 1 in copies[:-6]  # a copy was dropped while batches were still to be sent


def test_heights_woods_and_walls_on_the_cluster(client, tmp_path):
    random, hexmap = np.random.default_rng(0), hills()
    hexmap = hexmap.replace(hindrance=hexmap.obstacle // 2, walls=random_walls(random, hexmap, 99))
    rules, path = hexlos.Rules(heights=(1, 10), hindrance_limit=2), tmp_path / "map.h5"
    expected = built(hexmap, rules)
    (a, b), heights = random.integers(48**2, size=(2, 3000)), random.choice([0, 1, 10], (2, 3000))
    with hexlos.build(hexmap, path, rules=rules, executor=client) as los:
        assert (los.hindrance(a, b, heights) == naive.points(hexmap, rules, a, b, heights)).all()
    assert path.read_bytes() == expected


def test_the_command_builds_on_a_scheduler(client, tmp_path, cli, sample_maps):
    source, address = sample_maps / "ridge.csv", client.scheduler.address
    result = cli("build", source, "-o", tmp_path / "map.h5", "--scheduler", address)
    assert f"on the cluster at {address}" in result.stdout
    assert (tmp_path / "map.h5").read_bytes() == built(hexlos.load(source))


def test_a_build_stopped_here_resumes_on_the_cluster_and_back(client, tmp_path):
    path = tmp_path / "map.h5"
    for share, executor in ((0.2, None), (0.5, client.get_executor())):
        with pytest.raises(Stop):
            hexlos.build(LARGE, path, executor=executor, progress=stop_at(share))
    assert resumed_share(hexlos.build, LARGE, path) >= 0.5
    assert_built(path)


def test_a_worker_killed_during_the_build(client, tmp_path):
    before = set(client.run(os.getpid).values())
    kill = once_at(0.2, lambda: os.kill(min(before), KILL))
    hexlos.build(LARGE, tmp_path / "map.h5", executor=client, progress=kill).close()
    assert_built(tmp_path / "map.h5")
    assert min(before) not in client.run(os.getpid, on_error="ignore").values()


@pytest.mark.parametrize("lost", ["every worker", "the scheduler"])
def test_a_lost_cluster_is_an_error_and_the_build_resumes(lost, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "SECONDS_WITHOUT_WORKERS", 0)
    with local_cluster(1, processes=False) as workers:
        lose = workers.close if lost == "the scheduler" else lambda: workers.scale(0)
        with (
            pytest.raises(hexlos.BuildError, match="it will resume"),
            cluster.connect(workers.scheduler_address) as client,
        ):
            hexlos.build(LARGE, tmp_path / "map.h5", executor=client, progress=once_at(0.1, lose))
    assert resumed_share(hexlos.build, LARGE, tmp_path / "map.h5") >= 0.1
    assert_built(tmp_path / "map.h5")


@pytest.fixture
def build_on(tmp_path, cli, sample_maps, monkeypatch):
    """Gives the error of a build on a scheduler."""
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 1)

    def run(address):
        result = cli(
            "build", sample_maps / "ridge.csv", "-o", tmp_path / "map.h5", "--scheduler", address
        )
        assert (result.exit_code, names(tmp_path)) == (1, [])
        return result.stderr.splitlines()[-1]

    return run


def test_an_unreachable_scheduler(build_on):
    dask_or_skip()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # ours, and not listening
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        for wrong in (address, f"bogus://{address}", "127.0.0.1:port"):
            assert f"cannot reach a Dask scheduler at {wrong}" in build_on(wrong)


def test_a_scheduler_with_no_workers(build_on):
    with local_cluster(0, processes=False) as workers:
        assert "has no workers" in build_on(workers.scheduler_address)


def test_a_missing_extra(build_on, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert 'pip install --prefer-binary ".[cluster]"' in build_on("127.0.0.1:port")


def test_a_pool_of_threads_holds_few_batches_and_maps_at_once(tmp_path):
    sent, ahead = [], []

    class Counting(ThreadPoolExecutor):
        def submit(self, function, batch, parcel):
            sent.append((batch, parcel))
            return super().submit(function, batch, parcel)

    def count_ahead(done, total):
        ahead.append(len(dict(sent)) - len(ahead))

    with Counting(2) as pool:
        hexlos.build(LARGE, tmp_path / "map.h5", executor=pool, threads=2, progress=count_ahead)
    assert_built(tmp_path / "map.h5")
    assert max(ahead) <= 6 < len(dict(sent))
    assert 1 <= sum(parcel is not None for _, parcel in sent) <= 12


def test_a_pool_of_processes_and_one_that_breaks(tmp_path):
    built(LARGE)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        hexlos.build(LARGE, tmp_path / "map.h5", executor=pool).close()
        assert_built(tmp_path / "map.h5")
        worker = pool.submit(os.getpid).result()
        kill = once_at(0.1, lambda: os.kill(worker, KILL))
        with pytest.raises(hexlos.BuildError, match="BrokenProcessPool"):
            hexlos.build(hills(), tmp_path / "map.h5", executor=pool, threads=1, progress=kill)
    assert (tmp_path / "map.h5").read_bytes() == built(LARGE)


def test_a_worker_with_another_version(monkeypatch):
    def upgrade():
        monkeypatch.setattr(cluster, "VERSION", "0.0.1")

    with (
        ThreadPoolExecutor(1, initializer=upgrade) as pool,
        pytest.raises(hexlos.BuildError, match=r"a worker has hexlos 0\.0\.1"),
    ):
        hexlos.build(hills(), executor=pool)


def test_something_that_is_no_executor():
    with pytest.raises(hexlos.BuildError, match="give an Executor or a Dask client"):
        hexlos.build(hills(), executor="cluster")
