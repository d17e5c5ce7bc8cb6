"""Run a model's folder. Its card says which kind of model it holds."""

from pathlib import Path

from dihedra import papers
from dihedra.card import Card
from dihedra.devices import use_gpu
from dihedra.errors import DihedraError
from dihedra.models.base import Model, Resources
from dihedra.models.cpu import CpuNetwork


def load(folder: Path, card: Card, resources: Resources) -> Model:
    if resources.device == "cuda" and not card.architecture:
        raise DihedraError(f"{card.name} runs only on the processor: leave out --device cuda")
    if card.kind in papers.KINDS:
        from dihedra.papers.model import PaperModel

        return PaperModel(folder, card, resources)
    if resources.profiles or resources.database:
        raise DihedraError(f"{card.name} uses no profile; these do: {', '.join(papers.KINDS)}")
    # Without an encoder there is too little work to repay the GPU's start.
    worth_a_gpu = card.architecture and card.encoder
    if (worth_a_gpu or resources.device != "auto") and use_gpu(resources.device):
        from dihedra.models.cuda import CudaNetwork

        return CudaNetwork(folder, card, resources)
    return CpuNetwork(folder, card, resources)
