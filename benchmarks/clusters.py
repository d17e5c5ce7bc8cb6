"""A real Dask scheduler and its workers, on loopback."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import mkdtemp

from distributed import Client

DASK = [sys.executable, "-m", "dask"]
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def cluster(workers: int, folder: Path) -> Iterator[tuple[str, list[subprocess.Popen[bytes]]]]:
    """The address, and workers of one thread each. With no nanny, a killed one stays dead."""
    home = Path(mkdtemp(dir=folder))
    shared = [*LOOPBACK, "--scheduler-file", str(home / "scheduler.json")]
    with ExitStack() as stack:

        def launch(*command: str) -> subprocess.Popen[bytes]:
            process = subprocess.Popen([*DASK, *command, *shared], stderr=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        launch("scheduler", "--port", "0")
        worker = ["worker", "--nthreads", "1", "--no-nanny", "--local-directory", str(home)]
        processes = [launch(*worker) for _ in range(workers)]
        with Client(scheduler_file=shared[-1], timeout=120) as client:
            client.wait_for_workers(workers, timeout=120)
            address = client.scheduler.address
        yield address, processes
