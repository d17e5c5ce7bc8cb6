"""Stretches of a protein: those that a prediction calls, and those that a user brings."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dihedra.grid import Floats, window_mean

Columns = Mapping[str, NDArray[Any]]


class Rule(NamedTuple):
    """Scores are averaged over `window` residues; runs above the threshold must be `shortest`."""

    column: str
    window: int
    shortest: int


# Chosen on validation proteins by benchmarks/regions.py.
RULES = {"disordered": Rule("disorder", 9, 5), "binding": Rule("binding", 31, 10)}
FIGURES = ("mean_score", "mean_disorder", "sd_disorder", "mean_psee", "sd_psee")


class Span(NamedTuple):
    start: int
    end: int
    name: str = ""


@dataclass(frozen=True)
class Region:
    """From `start` to `end`, inclusive and counted from 1. A figure that cannot be had is NaN."""

    kind: str  # "disordered", "binding" or "user"
    start: int
    end: int
    name: str
    mean_score: float
    mean_disorder: float
    sd_disorder: float
    mean_psee: float
    sd_psee: float

    @property
    def length(self) -> int:
        return self.end - self.start + 1


def runs(members: NDArray[np.bool_]) -> list[Span]:
    edges = np.flatnonzero(np.diff(members, prepend=False, append=False)).reshape(-1, 2)
    return [Span(before + 1, end) for before, end in edges.tolist()]


def call(scores: Floats, threshold: float, rule: Rule) -> list[Span]:
    above = runs(window_mean(scores, rule.window) >= threshold)
    shortest = min(rule.shortest, len(scores))
    return [span for span in above if span.end - span.start + 1 >= shortest]


def find(columns: Columns, threshold_of: Callable[[str], float]) -> list[Region]:
    """Disordered regions, then binding regions, of whichever has its column."""
    return [
        describe(columns, span, kind)
        for kind, rule in RULES.items()
        if rule.column in columns
        for span in call(columns[rule.column], threshold_of(rule.column), rule)
    ]


def describe(columns: Columns, span: Span, kind: str = "user") -> Region:
    def figures(name: str) -> tuple[float, float]:
        if name not in columns:
            return np.nan, np.nan
        return mean_and_deviation(columns[name][span.start - 1 : span.end])

    score = figures(RULES[kind].column)[0] if kind in RULES else np.nan
    return Region(kind, *span, score, *figures("disorder"), *figures("psee"))


def mean_and_deviation(values: Floats) -> tuple[float, float]:
    """The mean and the sample standard deviation, leaving out NaN."""
    known = values[~np.isnan(values)].astype(np.float64)
    if len(known) < 2:
        return float(known[0]) if len(known) else np.nan, np.nan
    mean = float(known.sum()) / len(known)
    known -= mean
    return mean, (float(known @ known) / (len(known) - 1)) ** 0.5
