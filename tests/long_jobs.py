"""What the tests of long jobs share. They use the shipped `fast` model, and real processes."""

import signal
import subprocess
import sys
import time

import pyarrow.parquet as pq
from support import random_sequence

# If the tests run as a background job, their children would inherit a deaf ear to Ctrl-C.
signal.signal(signal.SIGINT, signal.default_int_handler)

FAST = [sys.executable, "-m", "dihedra", "predict", "--model", "fast", "--threads", "1"]


def write_proteins(path, count, length=100):
    records = (f">p{n}\n{random_sequence(length + n % 7, n)}\n" for n in range(count))
    path.write_text("".join(records))
    return path


def shards(folder):
    return sorted(folder.glob("part-*.parquet"))


def same_rows(first, second):
    return pq.read_table(first).equals(pq.read_table(second))


def start(*command, **options):
    return subprocess.Popen(list(map(str, command)), stderr=subprocess.PIPE, text=True, **options)


def wait_until(condition, process):
    deadline = time.monotonic() + 120
    while not condition():
        assert process.poll() is None, process.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.005)
