"""The ways in which a 3D model may agree with what its sequence predicts. Higher is better."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dihedra import geometry
from dihedra.dssp import secondary_structure
from dihedra.encoder.contacts import Contacts
from dihedra.geometry import Floats
from dihedra.grid import ANGLES
from dihedra.outputs import SS3_COLUMNS
from dihedra.prediction import Prediction
from dihedra.ranking.angles import AngleOdds
from dihedra.residues import SS3_OF_SS8, SS3_STATES, SS8_STATES

GRIDS = [f"{angle.name}_grid" for angle in ANGLES]
STRUCTURE_COLUMNS = ["ramachandran", *SS3_COLUMNS, "rsa", "hse_beta_up", "hse_beta_down"]

# A disordered residue is seldom in the solved structure that GDT_TS is measured on.
WEIGHT_IF_DISORDERED = 0.1
SS3_FREQUENCIES = np.array([0.36, 0.23, 0.41])
LEAST_STATE_PROBABILITY = 0.02
CONTACT_DISTANCE = 8.0
# About the share of confident contacts that a right fold makes.
USUAL_CONTACT_SHARE = 0.7
# Few or doubtful contacts say little: the term fades as their weight a residue falls to this.
SCANT_CONTACTS = 0.1
# Spreads that are small beside a protein's own, and keep a tiny piece from correlating by luck.
COUNT_VARIANCE, RSA_VARIANCE = 2.0, 0.002
_SS3_INDEX = {ss8: SS3_STATES.index(ss3) for ss8, ss3 in zip(SS8_STATES, SS3_OF_SS8, strict=True)}


class Terms(NamedTuple):
    pe_scores: dict[str, float]
    weights: Floats  # each residue's part in the score; 0 where the model lacks it
    whole: dict[str, float]
    local: dict[str, Floats]  # a value a residue, NaN where there is none


class Expectation:
    """All that one protein's models are judged against. It has the terms that its columns allow."""

    def __init__(
        self,
        prediction: Prediction,
        backgrounds: Mapping[str, Sequence[float]],
        contacts: Contacts | None = None,
    ) -> None:
        self.sequence = prediction.sequence
        self._odds = AngleOdds(prediction, backgrounds)
        self._contacts = contacts
        self._columns = {}
        if all(name in prediction for name in STRUCTURE_COLUMNS):
            self._columns = {name: prediction[name] for name in STRUCTURE_COLUMNS}
        disorder = prediction.columns.get("disorder", np.zeros(len(prediction)))
        self._order = 1 - (1 - WEIGHT_IF_DISORDERED) * disorder.astype(float)

    @cached_property
    def names(self) -> list[str]:
        """Of the terms for a whole model."""
        return list(self.terms(np.full((len(self.sequence), 4, 3), np.nan)).whole)

    def terms(self, backbone: Floats) -> Terms:
        """`backbone` has a row for each residue of the protein, NaN where the model has none."""
        present = np.isfinite(backbone[:, 1, 0])
        weights = present * self._order / self._order.sum()
        angles = geometry.backbone_angles(backbone)
        odds = self._odds.of(angles)
        local = {name: np.where(present, values, np.nan) for name, values in odds.items()}
        if self._columns:
            local["ramachandran"] = self._odds.joint(angles)
            local["secondary_structure"] = self._state_odds(backbone)
        # What the model has a residue for but cannot answer, as in a CA trace, counts as even odds.
        whole = {name: _mean(np.nan_to_num(values), weights) for name, values in local.items()}
        if self._columns:
            cb = geometry.side_chain_starts(backbone)
            ca = backbone[:, 1].astype(float)
            up, down = geometry.half_spheres(ca, cb - ca)
            whole["burial"] = -_correlation(up, self._columns["rsa"], weights, RSA_VARIANCE)
            for side, counts in ("up", up), ("down", down):
                predicted = self._columns[f"hse_beta_{side}"]
                whole[f"hse_{side}"] = _concordance(counts, predicted, weights)
                local[f"hse_{side}"] = -np.abs(counts - predicted) / np.sqrt(predicted.clip(0) + 4)
            local["neighbours"] = np.sqrt(up + down)
            if self._contacts is not None:
                whole["contacts"], local["contacts"] = self._contact_terms(self._contacts, cb)
        local["order"] = self._order
        pe_scores = {name: float(values.mean()) for name, values in odds.items()}
        return Terms(pe_scores, weights, whole, local)

    def _state_odds(self, backbone: Floats) -> Floats:
        states = secondary_structure(self.sequence, backbone).tolist()
        index = np.array([_SS3_INDEX.get(state, -1) for state in states])
        probability = np.choose(index, [self._columns[name] for name in SS3_COLUMNS], mode="clip")
        odds = np.log((probability + LEAST_STATE_PROBABILITY) / SS3_FREQUENCIES[index])
        return np.where(index < 0, np.nan, odds)

    def _contact_terms(self, contacts: Contacts, cb: Floats) -> tuple[float, Floats]:
        """The share of likely contacts made, less the usual. An absent residue makes none."""
        first, second = contacts.pairs
        distances = np.linalg.norm(cb[first] - cb[second], axis=1)
        made = np.nan_to_num(0.5 + 0.5 * np.tanh((CONTACT_DISTANCE - distances) / 2))
        trust = contacts.probabilities**2 * self._order[first] * self._order[second]
        excess = trust * (made - USUAL_CONTACT_SHARE)
        own_excess, own_trust = (
            np.bincount(contacts.pairs.ravel(), np.tile(values, 2), len(cb))
            for values in (excess, trust)
        )
        whole = excess.sum() / (trust.sum() + SCANT_CONTACTS * self._order.sum())
        return float(whole), own_excess / (own_trust + 2 * SCANT_CONTACTS)


def _mean(values: Floats, weights: Floats) -> float:
    return float(values @ weights / max(weights.sum(), 1e-12))


def _moments(x: Floats, y: Floats, weights: Floats) -> tuple[float, float, float, float]:
    """The two variances, the covariance, and the difference of the means."""
    known = np.isfinite(x + y)
    x, y, weights = x[known], y[known], weights[known]
    gap = _mean(x - y, weights)
    x, y = x - _mean(x, weights), y - _mean(y, weights)
    return _mean(x * x, weights), _mean(y * y, weights), _mean(x * y, weights), gap


def _correlation(counts: Floats, y: Floats, weights: Floats, least_variance: float) -> float:
    of_counts, of_y, covariance, _ = _moments(counts, y, weights)
    return float(covariance / np.sqrt((of_counts + COUNT_VARIANCE) * (of_y + least_variance)))


def _concordance(counts: Floats, predicted: Floats, weights: Floats) -> float:
    """Lin's: a correlation that also falls when the model is too loose or too tight."""
    of_counts, of_predicted, covariance, gap = _moments(counts, predicted, weights)
    return 2 * covariance / (of_counts + of_predicted + gap**2 + COUNT_VARIANCE)
