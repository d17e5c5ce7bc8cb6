"""The folder of a job: who may write there, what is done already, and when it is finished."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dihedra.errors import DihedraError
from dihedra.files import PARTIAL, naming_full_disk
from dihedra.readers.shards import UNFINISHED, Job, job_of, shards_in

LOCK = ".lock"


def check_unused(folder: Path) -> None:
    """Other files would stop the folder from being read as a table."""
    if not folder.exists() or (folder / UNFINISHED).exists():
        return
    if not folder.is_dir():
        raise DihedraError(f"{folder} is a file, but this output is a folder of shards")
    others = [path.name for path in folder.iterdir() if not path.name.startswith((".", "_"))]
    if others and not shards_in(folder):
        raise DihedraError(f"{folder} holds other files, such as {min(others)}: name a new folder")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The system drops the lock when its process dies, however that happens."""
    from filelock import FileLock, Timeout

    folder.mkdir(exist_ok=True)
    lock = FileLock(folder / LOCK)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise DihedraError(f"another job is writing {folder}: let it end, or stop it") from None
    try:
        yield
    finally:
        lock.release()
        (folder / LOCK).unlink(missing_ok=True)


def resume(folder: Path, wanted: Job) -> tuple[Job, set[str]]:
    """The job as it was begun, with its shard size and order of columns, and its sound shards."""
    sound = {path.name: job for path in shards_in(folder) if (job := job_of(path))}
    jobs = set(sound.values())
    if len(jobs) > 1:
        raise DihedraError(f"{folder} holds shards of different jobs: name a new folder")
    begun = jobs.pop() if jobs else wanted
    differences = {
        "a different input": begun.input != wanted.input,
        f"a different model ({begun.model}, not {wanted.model})": begun.model != wanted.model,
        "different profiles": begun.profiles != wanted.profiles,
        "a different database": begun.database != wanted.database,
        f"different columns ({','.join(begun.columns)})": {*begun.columns} != {*wanted.columns},
    }
    for difference, found in differences.items():
        if found:
            raise DihedraError(
                f"{folder} holds results for {difference}: name a new folder, or remove this one"
            )
    return begun, set(sound)


def begin(folder: Path, job: Job) -> None:
    _sweep(folder)
    with naming_full_disk(folder):
        (folder / UNFINISHED).write_text(_notice(job), "utf-8")


def is_begun(folder: Path, job: Job) -> bool:
    marker = folder / UNFINISHED
    return marker.is_file() and marker.read_text("utf-8") == _notice(job)


def finish(folder: Path, job: Job, names: list[str]) -> None:
    """Trusts the files, and not what workers said of them."""
    found = {path.name: job_of(path) for path in shards_in(folder)}
    if odd := sorted(found.keys() - set(names)):
        raise DihedraError(f"{folder / odd[0]} is not of this job: remove it, and run this again")
    if lost := [name for name in names if found.get(name) != job]:
        raise DihedraError(f"{folder / lost[0]} is missing or damaged: run this again")
    _sweep(folder)
    (folder / UNFINISHED).unlink(missing_ok=True)


def _notice(job: Job) -> str:
    return (
        "This folder lacks some shards. If its job has stopped, run the same `dihedra predict` "
        f"again.\n{job.to_json()}\n"
    )


def _sweep(folder: Path) -> None:
    for leftover in folder.glob(f"{PARTIAL}*"):
        shutil.rmtree(leftover, ignore_errors=True)
