"""A network as the ONNX graphs of a model folder, and back."""

import logging
import warnings
from collections.abc import Collection, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import onnx
import torch
from onnx.numpy_helper import to_array
from torch import Tensor, nn

from dihedra.card import DISORDER_NETWORK, NETWORK, Card
from dihedra.network.heads import average
from dihedra.network.network import Inputs, Network
from dihedra.network.shape import Shape
from dihedra.outputs import COUNTS, PROBABILITIES

# The target that each output must have been trained on.
_TRAINED_BY = {
    "ramachandran": "phi",
    **{f"{angle}_grid": angle for angle in ("phi", "psi", "theta", "tau")},
    "ss8_probabilities": "ss8",
    **{name: name for name in ("profile", "rsa", *COUNTS, *PROBABILITIES)},
}


def outputs_taught_by(targets: Collection[str]) -> list[str]:
    return [name for name, target in _TRAINED_BY.items() if target in targets]


class Inference(nn.Module):
    """Gives the named outputs, each (B * L, ...), as probabilities, areas and counts."""

    def __init__(self, network: Network, outputs: Sequence[str]) -> None:
        super().__init__()
        self.network, self.outputs = network, list(outputs)

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        mean = average(self.network(Inputs(*inputs)))
        values = {
            "ramachandran": torch.cat([mean["phi"].flatten(1), mean["psi"].flatten(1)], dim=1),
            "phi_grid": mean["phi"].sum(1),
            "psi_grid": (mean["psi"] * mean["mixture"][:, :, None]).sum(1),
            "theta_grid": mean["theta"],
            "tau_grid": mean["tau"],
            "ss8_probabilities": mean["ss8"],
            "profile": mean["profile"],
            "rsa": mean["rsa"],
            **{name: mean[name].relu() for name in COUNTS},
            **{name: mean[name].sigmoid() for name in PROBABILITIES if name in mean},
        }
        return tuple(values[name] for name in self.outputs)


def save(network: Network, outputs: Sequence[str], folder: Path) -> dict[str, Any]:
    """Write the graphs, and return the card's `architecture`."""
    _export(Inference(network, outputs), folder / NETWORK)
    probabilities = [name for name in outputs if name in PROBABILITIES]
    if network.shape.disorder_trunk and probabilities:
        _export(Inference(network, probabilities), folder / DISORDER_NETWORK)
    return {"shape": asdict(network.shape), "labels": network.labels}


def load(folder: Path, card: Card) -> Network:
    assert card.architecture
    features = card.encoder.features if card.encoder else 0
    shape = Shape.from_json(card.architecture["shape"])
    network = Network(shape, features, card.architecture["labels"])
    graph = onnx.load(folder / NETWORK).graph
    stored = {t.name.removeprefix("network."): torch.tensor(to_array(t)) for t in graph.initializer}
    for name in network.state_dict():
        if f"{name}_quantized" in stored:
            stored[name] = stored[f"{name}_quantized"] * stored[f"{name}_scale"]
    # A graph leaves out the weights of outputs that the model lacks.
    network.load_state_dict(stored, strict=False)
    return network.eval()


def _export(inference: Inference, path: Path) -> None:
    """The graph takes one window. Its matrices have seven bits, as the encoder's do."""
    from onnxruntime.quantization import quantize_dynamic

    example = {"residues": torch.zeros(30, dtype=torch.long), "protein_length": torch.ones(1)}
    if features := len(inference.network.mean):
        example["embedding"] = torch.zeros(30, features)
    by_residue = [*example.keys() - {"protein_length"}, *inference.outputs]
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            _OneWindow(inference.network, inference.outputs).eval(),
            tuple(example.values()),
            path,
            input_names=list(example),
            output_names=inference.outputs,
            dynamic_axes={name: {0: "L"} for name in by_residue},
            opset_version=18,
            do_constant_folding=False,  # which would rename weights
            dynamo=False,  # the newer exporter records source paths in the file
        )
    model = onnx.load(path)
    dense = [node.name for node in model.graph.node if node.input[1:] and _is_matrix(node.input[1])]
    logging.disable(logging.WARNING)  # it advises on graphs unlike this one
    try:
        quantize_dynamic(
            model, path, ["MatMul"], per_channel=True, reduce_range=True, nodes_to_quantize=dense
        )
    finally:
        logging.disable(logging.NOTSET)


def _is_matrix(name: str) -> bool:
    return name.endswith(".matrix")


class _OneWindow(Inference):
    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        residues, length, *embedding = inputs
        return super().forward(residues[None], length, *(rows[None] for rows in embedding))
