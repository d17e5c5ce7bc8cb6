"""Save predictions in any format, and load those saved as Parquet."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from dihedra.errors import DihedraError
from dihedra.files import StrPath
from dihedra.prediction import Prediction
from dihedra.readers.ids import select
from dihedra.readers.results import Results


def load(path: StrPath, ids: str | Iterable[str] | None = None) -> Iterator[Prediction]:
    """Stream the proteins of a Parquet file or folder, or those with these ids or accessions."""
    results = Results(path)
    if ids is not None:
        ids = select([ids] if isinstance(ids, str) else ids, results.ids(), results.source)
    return results.read(ids=ids)


def save(
    predictions: Prediction | Iterable[Prediction],
    *paths: StrPath,
    format: str | None = None,
    columns: str | Iterable[str] | None = None,
) -> None:
    """Write as `-o` does, in one pass. By default a table gets every column that it can hold."""
    from dihedra.writers import Output, Plan, format_of

    if not paths:
        raise TypeError("save needs a path to write")
    outputs = [Output(name, format_of(name, format)) for name in [os.fspath(p) for p in paths]]
    plan = Plan(outputs, choice=columns)
    rest = iter([predictions] if isinstance(predictions, Prediction) else predictions)
    first = list(islice(rest, 2))
    if not first:
        raise DihedraError("there are no predictions to save")
    origin, available = first[0].origin, list(first[0].columns)
    with plan.open(plan.columns(available, available), origin, several=len(first) > 1) as write:
        for prediction in chain(first, rest):
            if prediction.origin != origin:
                raise DihedraError(f"{prediction.id} is from another model: save it separately")
            write(prediction)
