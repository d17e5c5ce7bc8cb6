"""Predictions that need no model, with every column."""

import numpy as np
from support import random_sequence

from dihedra.grid import PHI, THETA
from dihedra.outputs import COUNTS, PROBABILITIES, Derivation, available_columns
from dihedra.prediction import Origin, Prediction

ORIGIN = Origin("made-up", "0123", {"disorder": 0.4, "idr": 0.3, "binding": 0.3, "linker": 0.1})
AWKWARD_IDS = ["sp|P1|A_B", "../é/</script><b>", '=1,"2";%3&$x^$', "CON", "con"]


def peak(centres, spread, angle=PHI):
    """A grid with a normal distribution about each centre, in degrees."""
    middles = angle.start + 5 * np.arange(angle.bins) + 2.5
    grid = np.exp(-0.5 * (angle.error(middles, np.array(centres)[:, None]) / spread) ** 2)
    return grid / grid.sum(axis=1, keepdims=True)


def made_up(name="protein", length=60, seed=0):
    """Disordered in its first third, and binding in its first quarter."""
    rng = np.random.default_rng(seed)
    sequence = random_sequence(length, seed)
    along = np.arange(length) / length

    def angles():
        return peak(rng.uniform(-180, 180, length), 10)

    factors = [0.97 * angles(), 0.03 * angles(), angles(), angles()]
    outputs = {
        "ramachandran": np.hstack(factors),
        "theta_grid": peak(rng.uniform(80, 150, length), 6, THETA),
        "tau_grid": angles(),
        "ss8_probabilities": rng.dirichlet([0.2] * 8, length),
        "rsa": rng.random(length),
        **{count: rng.uniform(0, 40, length) for count in COUNTS},
        **{score: rng.uniform(0, 0.05, length) for score in PROBABILITIES},
    }
    outputs["disorder"] += 0.78 * (along < 1 / 3)
    outputs["binding"] += 0.56 * (along < 1 / 4)
    arrays = {key: values.astype(np.float32) for key, values in outputs.items()}
    derived = Derivation(sequence, ORIGIN.thresholds, arrays)
    columns = {column: derived[column] for column in available_columns(list(outputs))}
    return Prediction(name, sequence, columns, ORIGIN)


def measured():
    """As from a structure: its own numbering, an unresolved residue, and no probabilities."""
    columns = {
        "chain": np.array(["B"] * 4),
        "number": np.array(["-1", "", "52", "52A"]),
        "ss3": np.array(list("H-EC")),
        "rsa": np.float32([0.25, np.nan, 0.5, 1]),
    }
    return Prediction("1abc_B", "MKVL", columns, Origin("measured"))
