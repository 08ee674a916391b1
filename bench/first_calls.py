"""Print the wait for each function's first call: `python -m bench.first_calls [REGEX]`.

Each runs in a new process with an empty cache. Importing numba counts; making the data does not.
"""

import os
import re
import subprocess
import sys
import tempfile

from twinmetrics.terminal import table
from twinmetrics.workloads import WORKLOADS

SIZE = 600_000  # enough to reach the kernels for large inputs
SCRIPT = """
import sys, time, numpy
from twinmetrics.workloads import Sample, prepare
started = time.process_time()
import fastpath
imported = time.process_time()
sample = Sample(int(sys.argv[2]))  # owns the file that some calls read
call = prepare(sys.argv[1], sample, fastpath)
prepared = time.process_time()
call()
called = time.process_time()
call()
print(imported - started + (called - prepared) - (time.process_time() - called))
"""


def first_call(name):
    """Seconds of processor time, beyond those of a second call."""
    with tempfile.TemporaryDirectory() as cache:
        words = [sys.executable, "-c", SCRIPT, name, str(SIZE)]
        return float(subprocess.check_output(words, env={**os.environ, "NUMBA_CACHE_DIR": cache}))


if __name__ == "__main__":
    names = [name for name in WORKLOADS if re.search("".join(sys.argv[1:]), name)]
    waits = sorted(((first_call(name), name) for name in names), reverse=True)
    print(table((name, f"{seconds:.1f} s") for seconds, name in waits))
