"""Measures Barocline on this machine, and regenerates docs/performance.md and the README's table.

It needs a GPU, `barocline` and `mpirun` on the path, and the Python module. The measurements, the
hardware and the commit are stored in bench/results.json.
"""

import argparse
import json
import subprocess

import measurements
import report


def get_commit() -> str:
    command = ["git", "describe", "--always", "--dirty", "--exclude=*"]
    return subprocess.check_output(command, cwd=report.ROOT, text=True).strip()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--render", action="store_true", help="use the stored measurements")
    parser.add_argument("--commit", help="the commit of the program; by default, the checkout's")
    parser.add_argument("--launcher", default="mpirun --bind-to none", help="without -n")
    options = parser.parse_args()
    if not options.render:
        results = measurements.measure_all(options.commit or get_commit(), options.launcher)
        report.RESULTS_PATH.write_text(json.dumps(results, indent=1) + "\n")
    for path, text in report.render_pages(json.loads(report.RESULTS_PATH.read_text())).items():
        path.write_text(text)


if __name__ == "__main__":
    main()
