"""What the report and the figures draw. Colours are Okabe and Ito's, for colour-blind readers."""

from typing import NamedTuple

import numpy as np

from dihedra.grid import ANGLES, ENTROPY_WINDOW, Floats, window_mean
from dihedra.prediction import Prediction

BLUE, SKY, GREEN, YELLOW = "#0072b2", "#56b4e9", "#009e73", "#f0e442"
ORANGE, VERMILION, PURPLE, GREY = "#e69f00", "#d55e00", "#cc79a7", "#444444"

STATE_COLOURS = {"H": VERMILION, "E": SKY, "C": GREY}
REGION_COLOURS = {"disordered": BLUE, "binding": PURPLE, "user": YELLOW}
# From no probability to `HEAT_TOP` a bin, on a square-root scale. Each is darker than the last.
HEAT_COLOURS = ("#ffffff", "#d3e9f5", "#7dbbdf", "#2b83ba", "#0b4a85", "#061a3a")
HEAT_TOP = 0.25
SYMBOLS = {"phi": "φ", "psi": "ψ", "theta": "θ", "tau": "τ"}

_ENTROPY_COLOURS = {"phi": BLUE, "psi": ORANGE, "theta": SKY, "tau": GREY}
_SCORES = (
    ("disorder", "Disorder", BLUE, "disordered"),
    ("binding", "Binding", PURPLE, "binding"),
    ("rsa", "Exposure", GREEN, ""),
)
DRAWN = (
    *("ss3", "disorder", "binding", "rsa", "psee"),
    *(f"{angle.name}_{part}" for part in ("entropy", "grid") for angle in ANGLES),
)


class Line(NamedTuple):
    label: str
    colour: str
    values: Floats


class Track(NamedTuple):
    title: str
    lines: list[Line]
    low: float = 0
    high: float = 1
    threshold: float | None = None
    regions: str = ""  # the kind that it shades


def line_tracks(prediction: Prediction) -> list[Track]:
    """Those that the prediction's columns allow."""
    tracks = [
        Track(
            title,
            [Line(name, colour, prediction[name])],
            threshold=prediction.origin.threshold(name) if kind else None,
            regions=kind,
        )
        for name, title, colour, kind in _SCORES
        if name in prediction
    ]
    if "psee" in prediction:
        values = prediction.psee
        low = float(np.floor(np.fmin.reduce(values, initial=-1)))
        high = float(np.ceil(np.fmax.reduce(values, initial=1)))
        tracks.append(Track("PSEE", [Line("psee", ORANGE, values)], low, high))
    entropies = [
        Line(SYMBOLS[name], colour, window_mean(prediction[f"{name}_entropy"]))
        for name, colour in _ENTROPY_COLOURS.items()
        if f"{name}_entropy" in prediction
    ]
    if entropies:
        tracks.append(Track(f"Entropy\n(mean of {ENTROPY_WINDOW})", entropies))
    return tracks
