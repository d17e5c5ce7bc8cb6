"""The HTML report."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from dihedra.report.proteins import SHOWN, report
from dihedra.writers.base import Context, Format, Write


@contextmanager
def _writer(file: BinaryIO, context: Context) -> Iterator[Write]:
    with report(file, context.columns, context.origin) as add:
        yield lambda prediction: add(prediction, context.regions(prediction))


FORMAT = Format("html", [".html", ".htm"], _writer, holds=SHOWN, default=SHOWN, shows_regions=True)
