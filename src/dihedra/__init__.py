"""Per-residue angle probabilities, structure, exposure, energy and disorder from sequence."""

from dihedra.errors import DihedraError, DihedraWarning
from dihedra.measuring import measure
from dihedra.prediction import Prediction
from dihedra.predictor import Predictor, predict
from dihedra.ranking.api import rank
from dihedra.ranking.result import RankedModel, Ranking
from dihedra.regions import Region
from dihedra.results import load, save
from dihedra.sharding.api import predict_to_folder
from dihedra.version import __version__

__all__ = [
    "DihedraError",
    "DihedraWarning",
    "Prediction",
    "Predictor",
    "RankedModel",
    "Ranking",
    "Region",
    "__version__",
    "load",
    "measure",
    "predict",
    "predict_to_folder",
    "rank",
    "save",
]
