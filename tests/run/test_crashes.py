import errno
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

import iris_rna as iris

PATIENCE = 180  # seconds; only a hang reaches it


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def start(command, **options):
    return psutil.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )


def finished(folder):
    return [path for path in folder.glob("*/ensemble.json") if not path.parent.name.startswith(".")]


def workers_of(process):
    return [child for child in process.children() if "popen_loky" in " ".join(child.cmdline())]


def assert_all_whole(found, expected):
    visible = {name: content for name, content in found.items() if ".iris-partial" not in name}
    folders = {name.split("/")[0] for name in visible}
    assert visible == {name: c for name, c in expected.items() if name.split("/")[0] in folders}


def test_killed_again_and_again_it_ends_as_an_undisturbed_run(experiment, results_in, tmp_path):
    for count, delay in ((1, 0.0), (3, 0.04)):
        process = start(experiment.command(tmp_path))
        wait_until(lambda count=count: len(finished(tmp_path)) >= count)
        time.sleep(delay)
        workers = workers_of(process)
        process.kill()
        process.communicate(timeout=PATIENCE)
        wait_until(lambda ws=workers: all(not w.is_running() or w.status() == "zombie" for w in ws))
        assert_all_whole(results_in(tmp_path), experiment.results)
    subprocess.run(experiment.command(tmp_path), check=True, capture_output=True)
    assert results_in(tmp_path) == experiment.results


def test_a_killed_worker_costs_one_rna(experiment, tmp_path):
    process = start([*experiment.command(tmp_path), "--threads", "2"])
    wait_until(lambda: workers_of(process))
    time.sleep(0.2)
    workers_of(process)[0].kill()
    _, error = process.communicate(timeout=PATIENCE)
    assert process.returncode == 1
    assert len(finished(tmp_path)) == 7
    (failed,) = [
        row for row in (tmp_path / "summary.tsv").read_text().splitlines() if "failed" in row
    ]
    assert f"{failed.split()[0]}: Its worker was killed" in error
    assert "Traceback" not in error


def test_ctrl_c_stops_without_a_traceback(experiment, tmp_path):
    process = start(experiment.command(tmp_path), start_new_session=True)
    wait_until(lambda: finished(tmp_path))
    os.killpg(process.pid, signal.SIGINT)
    _, error = process.communicate(timeout=PATIENCE)
    assert process.returncode == 130
    assert "Traceback" not in error


def test_a_full_disk_leaves_nothing_half_written(experiment, results_in, tmp_path, monkeypatch):
    room, write = sum(map(len, experiment.results.values())) // 2, Path.write_bytes

    def write_until_full(path, content):
        nonlocal room
        room -= write(path, content[:room])
        if not room:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(path))

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(Path, "write_bytes", write_until_full)
        iris.predict_all(*experiment.files, tmp_path, report=False)
    assert 0 < len(finished(tmp_path)) < 8
    assert_all_whole(results_in(tmp_path), experiment.results)
    iris.predict_all(*experiment.files, tmp_path, report=False)
    assert results_in(tmp_path) == experiment.results


def test_a_dask_cluster_that_loses_a_worker(experiment, results_in, tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    address, output = f"tcp://127.0.0.1:{port}", tmp_path / "out"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:

        def dask(name, *arguments):
            log = stack.enter_context((tmp_path / f"{name}.log").open("w"))
            command = [sys.executable, "-m", "dask", *arguments, *local]
            process = stack.enter_context(subprocess.Popen(command, stderr=log, cwd=tmp_path))
            stack.callback(process.kill)
            return process

        dask("scheduler", "scheduler", "--port", str(port))
        workers = [dask(n, "worker", address, "--nthreads", "1", "--no-nanny") for n in "ab"]
        wait_until(lambda: all("Registered" in (tmp_path / f"{n}.log").read_text() for n in "ab"))
        process = start([*experiment.command(output), "--scheduler", address])
        wait_until(lambda: finished(output) or process.poll() is not None)
        workers[0].kill()
        assert len(finished(output)) < 8
        _, error = process.communicate(timeout=PATIENCE)
    assert process.returncode == 0, error
    assert results_in(output) == experiment.results
