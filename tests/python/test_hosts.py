"""A run on several hosts equals one on a single host, also after a rank has died."""

import os
import signal
import subprocess
import time

import pytest
from hosts import create_hosts
from program import assert_same_files, make_run_arguments, read_summary, run_barocline
from test_fault_tolerance import OUTPUT_HEAVY_CASES


@pytest.fixture(scope="module")
def hosts(tmp_path_factory):
    with create_hosts(tmp_path_factory.mktemp("hosts"), count=2, bandwidth="200mbit") as hosts:
        yield hosts


@pytest.mark.parametrize("model", OUTPUT_HEAVY_CASES)
def test_a_dead_rank_ends_the_job_and_a_restart_equals_one_host(tmp_path, hosts, model):
    def make_arguments(name):
        arguments = make_run_arguments(tmp_path / name, *OUTPUT_HEAVY_CASES[model])
        return [*arguments, "--threads", 1, "--restart"]

    result = run_barocline(*make_arguments("one host"), ranks=4)
    assert result.returncode == 0, result.stderr

    command = hosts.make_command(*make_arguments("two hosts"), ranks_per_host=2)
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as job:
        while not (tmp_path / "two hosts/checkpoint.nc").exists():
            assert job.poll() is None
            time.sleep(0.005)
        os.kill(hosts.list_rank_process_ids(1)[0], signal.SIGKILL)
        assert job.wait(timeout=60) != 0

    initial_bytes = hosts.count_bytes_sent()
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert result.returncode == 0, result.stderr
    assert "resuming from step" in result.stdout
    assert "host2: rank 2" in result.stdout
    assert hosts.list_rank_process_ids(0) == hosts.list_rank_process_ids(1) == []
    message_bytes = read_summary(tmp_path / "two hosts")["message_bytes"]
    assert hosts.count_bytes_sent() - initial_bytes > message_bytes / 10 > 0
    assert_same_files(tmp_path / "two hosts", tmp_path / "one host", allow_missing=True)
