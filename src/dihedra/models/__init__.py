"""Run a model's folder. Its card says which kind of model it holds."""

from pathlib import Path

from dihedra.card import Card
from dihedra.models.base import Model, Resources
from dihedra.models.cpu import CpuNetwork


def load(folder: Path, card: Card, resources: Resources) -> Model:
    return CpuNetwork(folder, card, resources)
