"""Sets the project up and runs the benchmarks. Try --quick, or --help."""

import os
import sys
from pathlib import Path

from environment import ROOT, prepare, run

if __name__ == "__main__":
    prepare("bench")
    os.environ["PYTHONPATH"] = str(ROOT)
    run("-m", "benchmarks", *sys.argv[1:], cwd=Path.cwd())
