"""Run the tests, the linters or the benchmarks in .venv, setting it up first.

python3 scripts/run.py test|lint|bench [arguments for pytest]
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

# Each job's dependency group in pyproject.toml, and the modules that it runs.
JOBS = {
    "test": ("test", [["pytest", "--numprocesses=auto", "--dist=loadfile"]]),
    "lint": ("lint", [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"]]),
    "bench": ("peers", [["pytest"]]),
}


def run_module(*words: str, folder: Path = ROOT) -> None:
    if code := subprocess.call([str(PYTHON), "-m", *words], cwd=folder):
        sys.exit(code)


def main() -> None:
    job, *arguments = sys.argv[1:] or [""]
    if job not in JOBS:
        sys.exit(__doc__)
    group, commands = JOBS[job]
    if not PYTHON.exists():
        venv.create(VENV, with_pip=True)
    run_module("pip", "install", "--quiet", "--editable", ".[dask]", "--group", group)
    for command in commands:
        run_module(*command, *arguments, folder=ROOT / "bench" if job == "bench" else ROOT)


if __name__ == "__main__":
    main()
