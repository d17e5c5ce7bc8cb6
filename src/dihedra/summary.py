"""One protein in a row of figures."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from math import nan
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dihedra.prediction import Prediction
from dihedra.regions import Region, mean_and_deviation

Regions = Sequence[Region]


class Field(NamedTuple):
    name: str
    title: str
    column: str  # the one that it needs
    compute: Callable[[NDArray[Any], Regions], float]

    @property
    def kind(self) -> str:
        if self.name.endswith("_fraction"):
            return "share"
        return "mean" if self.name.startswith("mean_") else "count"


def _mean(values: NDArray[Any], regions: Regions) -> float:
    return mean_and_deviation(values)[0]


def _share(state: str, states: NDArray[Any], regions: Regions) -> float:
    """Of the residues that have a state, as a structure may leave some unresolved."""
    known = np.count_nonzero(states != "-")
    return float(np.count_nonzero(states == state) / known) if known else nan


def _count(kind: str, values: NDArray[Any], regions: Regions) -> int:
    return sum(region.kind == kind for region in regions)


def _longest(values: NDArray[Any], regions: Regions) -> int:
    return max((region.length for region in regions if region.kind == "disordered"), default=0)


_FIELDS = (
    Field("disordered_fraction", "Disordered", "disordered", _mean),
    Field("mean_disorder", "Mean disorder", "disorder", _mean),
    Field("disordered_regions", "Disordered regions", "disorder", partial(_count, "disordered")),
    Field("longest_disordered", "Longest", "disorder", _longest),
    Field("binding_regions", "Binding regions", "binding", partial(_count, "binding")),
    Field("helix_fraction", "Helix", "ss3", partial(_share, "H")),
    Field("strand_fraction", "Strand", "ss3", partial(_share, "E")),
    Field("mean_rsa", "Mean RSA", "rsa", _mean),
    Field("mean_psee", "Mean PSEE", "psee", _mean),
)
COLUMNS = tuple(dict.fromkeys(field.column for field in _FIELDS))


def fields(columns: Collection[str]) -> list[Field]:
    """Those that the columns allow."""
    return [field for field in _FIELDS if field.column in columns]


def summarise(prediction: Prediction) -> dict[str, float]:
    regions = prediction.regions()
    return {"length": len(prediction)} | {
        field.name: field.compute(prediction[field.column], regions)
        for field in fields(prediction.columns)
    }
