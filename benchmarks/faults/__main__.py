"""Run the real engine and real consoles under faults, print what was measured, and fail if anything was lost.

python -m benchmarks.faults [kills] [damage] [soak] [--kills 200] [--seconds 150] [--seed 1]

It needs Linux and the encoder (`watchfloor fetch`). The full and read-only disks are a small tmpfs, which needs root.
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

CASES = ("kills", "damage", "soak")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of {', '.join(CASES)} (default: all)")
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seconds", type=float, default=150, help="how long the 72 hours take")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(CASES):
        parser.error(f"no such case: {', '.join(unknown)}")
    os.environ.update(OPENBLAS_NUM_THREADS="1", HF_HUB_OFFLINE="1", TERM="xterm-256color", TEXTUAL_ANIMATIONS="none")
    from benchmarks.faults.damage import damage
    from benchmarks.faults.kills import kills
    from benchmarks.faults.rig import Rig
    from benchmarks.faults.soak import soak

    runs = {
        "kills": lambda rig: kills(rig, arguments.kills),
        "damage": damage,
        "soak": lambda rig: soak(rig, arguments.seconds),
    }
    failures = 0
    for case in arguments.cases or CASES:
        print(f"== {case}", flush=True)
        began = time.monotonic()
        with tempfile.TemporaryDirectory(prefix="faults-") as folder, Rig(Path(folder), arguments.seed) as rig:
            runs[case](rig)
        print(f"{rig.failures} failed, in {time.monotonic() - began:.0f} s", flush=True)
        failures += rig.failures
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
