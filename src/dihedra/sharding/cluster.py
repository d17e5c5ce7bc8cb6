"""Hand shards to a Dask cluster, which places them, and repeats those of a worker that dies."""

import logging
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import islice
from queue import Empty, SimpleQueue
from threading import Lock
from typing import TYPE_CHECKING, Any

from dihedra.errors import DihedraError
from dihedra.predictor import Predictor
from dihedra.readers.shards import Job
from dihedra.sharding.folder import is_begun
from dihedra.sharding.setup import Setup
from dihedra.sharding.work import Advance, Shard, write_shards
from dihedra.version import __version__

if TYPE_CHECKING:
    from distributed import Client

# Shards handed out at a time: enough that no worker waits, and never the whole input.
SHARDS_PER_THREAD, SPARE_SHARDS = 2, 4
SECONDS_BETWEEN_LOOKS = 1
SECONDS_TO_CLOSE = 1

log = logging.getLogger(__name__)
_loading = Lock()


@contextmanager
def connect(scheduler: "str | Client") -> Iterator["Client"]:
    """A client of the caller's own is left open."""
    if not isinstance(scheduler, str):
        yield scheduler
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise DihedraError(
            "--scheduler needs Dask: install dihedra with its [dask] extra"
        ) from error

    class OwnClient(Client):
        def __del__(self) -> None:
            """Dask would wait a minute here after a Ctrl-C that came while it was connecting."""

    place: dict[str, Any] = {
        "scheduler_file" if os.path.isfile(scheduler) else "address": scheduler
    }
    try:
        client: Client = OwnClient(**place, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError, KeyError) as error:
        raise DihedraError(f"no Dask scheduler answers at {scheduler} ({error})") from error
    try:
        yield client
    finally:
        # Closing logs a traceback if the scheduler has gone, which the error says already.
        chatter = logging.getLogger("distributed.client")
        was_disabled, chatter.disabled = chatter.disabled, True
        with suppress(OSError):
            client.close(timeout=SECONDS_TO_CLOSE)
        chatter.disabled = was_disabled


def distribute(
    client: "Client", setup: Setup, job: Job, shards: Iterator[Shard], advance: Advance
) -> None:
    sent, run = setup.for_workers(), uuid.uuid4().hex
    pending: set[Any] = set()
    ended: SimpleQueue[Any] = SimpleQueue()
    had_workers = True
    try:
        while True:
            with _as_one_line():
                threads = sum(client.nthreads().values())
            if had_workers and not threads:
                log.info("Waiting for Dask workers")
            had_workers = bool(threads)
            room = SHARDS_PER_THREAD * threads + SPARE_SHARDS - len(pending)
            for shard in islice(shards, max(0, room)):
                key = ("dihedra-" + run, shard.path.stem)
                with _as_one_line():
                    future = client.submit(_work, sent, job, shard, __version__, key=key)
                future.add_done_callback(ended.put)
                pending.add(future)
            if not pending:
                return
            try:
                future = ended.get(timeout=SECONDS_BETWEEN_LOOKS)
            except Empty:
                advance(0)
                continue
            pending.remove(future)
            with _as_one_line():
                residues = future.result()
            advance(residues)
    finally:
        for future in pending:
            future.release()


@contextmanager
def _as_one_line() -> Iterator[None]:
    try:
        yield
    except DihedraError as error:
        raise DihedraError(f"on a Dask worker: {error}") from error
    except Exception as error:  # whatever a worker, the scheduler or the network raised
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise DihedraError(
            f"the Dask cluster failed; finished shards are kept ({cause})"
        ) from error


def _work(setup: Setup, job: Job, shard: Shard, release: str) -> int:
    """Runs on a worker. Only a number goes back."""
    if release != __version__:
        raise DihedraError(f"dihedra is {__version__} there, but {release} here: use one release")
    if not is_begun(shard.path.parent, job):
        raise DihedraError(f"{shard.path.parent} must be on a file system that all nodes share")
    with _loading:
        predictor = _predictor(setup, job.model, job.profiles, job.columns)
    write_shards(predictor, job, [shard], lambda _: None)
    return shard.residues


@lru_cache(maxsize=1)
def _predictor(setup: Setup, model: str, profiles: str, columns: tuple[str, ...]) -> Predictor:
    """One for all of a worker's threads and shards."""
    if (setup.model_identity(), setup.profiles_identity()) != (model, profiles):
        raise DihedraError(f"its copy of {setup.model}, or of the profiles, differs from this one")
    log.info("Loading the model %s", model)
    predictor = setup.predictor(columns)
    predictor.prepare()
    return predictor
