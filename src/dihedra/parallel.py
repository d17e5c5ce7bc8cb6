"""Threads. ONNX Runtime and numpy release the interpreter's lock, so threads fill every core."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Enough waiting work that a long window at the head of the queue leaves no thread idle.
TASKS_PER_THREAD = 8
_THREAD_NAME = "dihedra"


def grouped(
    items: Iterable[Item], size: Callable[[Item], float], enough: float
) -> Iterator[list[Item]]:
    """Runs of items, each just long enough for their sizes to reach `enough`."""
    group, filled = [], 0.0
    for item in items:
        group.append(item)
        if (filled := filled + size(item)) >= enough:
            yield group
            group, filled = [], 0.0
    if group:
        yield group


def is_busy() -> bool:
    """Whether a thread is still at a task of an abandoned `ordered_map`."""
    return any(thread.name.startswith(_THREAD_NAME) for thread in threading.enumerate())


def ordered_map(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    threads: int,
    ahead: int = TASKS_PER_THREAD,
) -> Iterator[Result]:
    """Like `map`, on several threads, reading only a little ahead of the results."""
    pool = ThreadPoolExecutor(threads, _THREAD_NAME)
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) >= threads * ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
