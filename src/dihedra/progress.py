"""Progress: a bar on a terminal, and otherwise a plain line now and then, for a log file."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from time import monotonic

# In seconds. The wait doubles, so a short job says nothing and a long one fills no disk.
FIRST_WAIT, LONGEST_WAIT = 10, 300

log = logging.getLogger(__name__)


@contextmanager
def progress_bar(
    task: str, total: int, unit: str, hidden: bool = False, done: int = 0
) -> Iterator[Callable[[int], object]]:
    """Yield a function that advances the bar. What was `done` before is left out of the rate."""
    if hidden:
        yield lambda amount: None
    elif sys.stderr.isatty():
        from tqdm import tqdm

        style = {"unit": f" {unit}", "unit_scale": True, "smoothing": 0}
        with tqdm(desc=task, total=total, initial=done, **style) as bar:
            yield bar.update
    else:
        lines = _Lines(task, total, unit, done)
        yield lines.advance
        lines.close()


class _Lines:
    def __init__(self, task: str, total: int, unit: str, done: int) -> None:
        self._task, self._total, self._unit = task, total, unit
        self._before = self._done = done
        self._said: int | None = None
        self._start = monotonic()
        self._wait = FIRST_WAIT
        self._due = self._start + self._wait

    def advance(self, amount: int) -> None:
        self._done += amount
        if (now := monotonic()) >= self._due and self._done > self._before:
            self._wait = min(2 * self._wait, LONGEST_WAIT)
            self._due = now + self._wait
            self._say()

    def close(self) -> None:
        if self._said not in (None, self._done):
            self._say()

    def _say(self) -> None:
        done, total, unit = self._done, self._total, self._unit
        rate = (done - self._before) / (monotonic() - self._start)
        speed = f"{rate:,.{0 if rate >= 10 else 2}f} {unit}/s"
        if total:
            left = timedelta(seconds=round(max(0, total - done) / rate))
            line = f"{100 * done // total}%, {done:,} of {total:,} {unit}, {speed}, {left} left"
        else:
            line = f"{done:,} {unit}, {speed}"
        log.info("%s: %s", self._task, line)
        self._said = done
