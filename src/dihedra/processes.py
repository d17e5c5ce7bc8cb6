"""Worker processes, for many small jobs that hold the interpreter's lock."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

from dihedra.parallel import grouped

Item = TypeVar("Item")
Result = TypeVar("Result")

# Starting the workers takes about as long as this many batches.
BATCHES_WORTH_WORKERS = 8


def batched_map(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    share: Callable[[Item], float],
    workers: int,
) -> Iterator[Result]:
    """Like `map`. `share` gives an item's part of a batch, which should take about 0.1 s."""
    batches = grouped(items, share, 1)
    first = list(islice(batches, BATCHES_WORTH_WORKERS if workers > 1 else 0))
    if len(first) < BATCHES_WORTH_WORKERS:
        return map(function, chain.from_iterable(chain(first, batches)))
    # Unlike multiprocessing, joblib does not run the user's script again in each worker.
    from joblib import Parallel, delayed, parallel_config

    with parallel_config("loky", inner_max_num_threads=1):
        pool = Parallel(workers, return_as="generator", batch_size=1, max_nbytes=None)
    jobs = (delayed(_apply)(function, batch) for batch in chain(first, batches))
    return chain.from_iterable(pool(jobs))


def _apply(function: Callable[[Item], Result], batch: list[Item]) -> list[Result]:
    return list(map(function, batch))
