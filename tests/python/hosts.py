"""Several hosts on one machine: network namespaces on a private bridge, with MPI over TCP."""

import contextlib
import os
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from program import PROGRAM, make_launcher_prefix

SUBNET = "10.77.0"
# Replaces ssh. Each namespace has its own host name, so MPI shares no memory between them.
LAUNCH_AGENT = """#!/bin/sh
host=$1
shift
exec ip netns exec "{prefix}${{host##*.}}" unshare --uts sh -c "hostname host${{host##*.}}; $*"
"""


@dataclass
class Hosts:
    namespaces: list[str]
    launch_agent: Path

    def make_command(self, *arguments, ranks_per_host):
        count = len(self.namespaces)
        addresses = ",".join(f"{SUBNET}.{n + 1}:{ranks_per_host}" for n in range(count))
        launcher = [
            *make_launcher_prefix(count * ranks_per_host),
            *[
                "--host",
                addresses,
                "--bind-to",
                "none",
                "--mca",
                "plm_rsh_agent",
                self.launch_agent,
            ],
            *["--mca", "pml", "ob1", "--mca", "btl", "self,vader,tcp"],
            *["--mca", "btl_tcp_if_include", f"{SUBNET}.0/24", "--mca", "mpi_yield_when_idle", 1],
        ]
        command_line = shlex.join(map(str, [*launcher, PROGRAM, *arguments]))
        return [str(self.launch_agent), f"{SUBNET}.1", command_line]

    def list_rank_process_ids(self, host_index):
        process_ids = run_ip(f"netns pids {self.namespaces[host_index]}").split()
        program = Path(PROGRAM).resolve()
        return [int(pid) for pid in process_ids if Path(f"/proc/{pid}/exe").resolve() == program]

    def count_bytes_sent(self):
        counter = "cat /sys/class/net/eth0/statistics/tx_bytes"
        return sum(int(run_ip(f"netns exec {name} {counter}")) for name in self.namespaces)


def run_ip(arguments):
    return subprocess.check_output(["ip", *arguments.split()], text=True, stderr=subprocess.STDOUT)


@contextlib.contextmanager
def create_hosts(directory, count, bandwidth):
    """`bandwidth`, such as "1gbit", limits what each host sends, if the kernel has that filter."""
    prefix = f"barocline-{os.getpid()}-"
    switch, *namespaces = (f"{prefix}{n}" for n in range(count + 1))
    if not shutil.which("ip") or subprocess.run(["ip", "netns", "add", switch]).returncode != 0:
        pytest.skip("network namespaces need iproute2 and root")
    with contextlib.ExitStack() as cleanup:
        cleanup.callback(run_ip, f"netns delete {switch}")
        run_ip(f"-n {switch} link add bridge0 up type bridge")
        for n, name in enumerate(namespaces, start=1):
            run_ip(f"netns add {name}")
            cleanup.callback(run_ip, f"netns delete {name}")
            run_ip(
                f"-n {switch} link add port{n} up master bridge0 type veth peer eth0 netns {name}"
            )
            run_ip(f"-n {name} address add {SUBNET}.{n}/24 dev eth0")
            for interface in ("lo", "eth0"):
                run_ip(f"-n {name} link set {interface} up")
            with contextlib.suppress(subprocess.CalledProcessError):
                limit = f"tbf rate {bandwidth} burst 256kb latency 100ms"
                run_ip(f"netns exec {name} tc qdisc add dev eth0 root {limit}")
        launch_agent = directory / "launch-agent"
        launch_agent.write_text(LAUNCH_AGENT.format(prefix=prefix))
        launch_agent.chmod(0o755)
        yield Hosts(namespaces, launch_agent)
