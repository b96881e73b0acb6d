"""The `barocline` command of an installed package."""

import os
import signal
import sys

from barocline import _core


def main() -> int:
    os.environ.setdefault("BAROCLINE_PYTHON", sys.executable)
    # Python's handlers would prevent the engine from receiving these signals.
    for number in (signal.SIGINT, signal.SIGPIPE):
        signal.signal(number, signal.SIG_DFL)
    return _core.run_command([b"barocline", *map(os.fsencode, sys.argv[1:])])


if __name__ == "__main__":
    sys.exit(main())
