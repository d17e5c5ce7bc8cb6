"""PE-scores (Gao, Yang and Zhou 2018): how much likelier a model's angles are than chance."""

from collections.abc import Mapping, Sequence

import numpy as np

from dihedra.geometry import Floats
from dihedra.grid import ANGLES, PHI, PSI, mixture_factors
from dihedra.prediction import Prediction

# Floors, so that one impossible angle neither sinks a model nor passes as ordinary.
LEAST_BACKGROUND = 1e-3
LEAST_ODDS = 0.05


class AngleOdds:
    """ln(P / P0) of one protein's angles. `backgrounds` has each angle's P0, from the card."""

    def __init__(self, prediction: Prediction, backgrounds: Mapping[str, Sequence[float]]) -> None:
        self._rows = np.arange(len(prediction))
        self._floored = {name: np.maximum(p, LEAST_BACKGROUND) for name, p in backgrounds.items()}
        self._tables = {}
        for angle in ANGLES:
            table = _log_odds(prediction[f"{angle.name}_grid"], self._floored[angle.name])
            # A missing angle has bin -1, which finds the mean of a random guess in a last column.
            table = np.column_stack([table, table @ backgrounds[angle.name]])
            table[~angle.defined(len(prediction))] = 0
            self._tables[angle] = table.astype(np.float32)
        self._mixture = prediction.columns.get("ramachandran")

    def of(self, angles: Mapping[str, Floats]) -> dict[str, Floats]:
        """Each residue's log odds of each angle. Their mean is the PE-score."""
        return {
            angle.name: table[self._rows, angle.bin_of(angles[angle.name])]
            for angle, table in self._tables.items()
        }

    def joint(self, angles: Mapping[str, Floats]) -> Floats:
        """The log odds of phi and psi together; NaN where the model lacks either."""
        assert self._mixture is not None
        phi, psi = PHI.bin_of(angles["phi"]), PSI.bin_of(angles["psi"])
        of_phi, of_psi = mixture_factors(self._mixture)
        probability = (of_phi[self._rows, :, phi] * of_psi[self._rows, :, psi]).sum(axis=1)
        odds = _log_odds(probability, self._floored["phi"][phi] * self._floored["psi"][psi])
        return np.where((phi < 0) | (psi < 0), np.nan, odds)


def _log_odds(probability: Floats, background: Floats) -> Floats:
    return np.log(np.maximum(probability / background, LEAST_ODDS))
