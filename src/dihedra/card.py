"""A model is a folder: `network.onnx`, and `card.json`, which describes it."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from dihedra.encoder.spec import EncoderSpec
from dihedra.errors import DihedraError
from dihedra.files import StrPath

FORMAT_VERSION = 2
CARD = "card.json"
NETWORK = "network.onnx"
# The part of a network that the disorder columns need, where that is much less than the whole.
DISORDER_NETWORK = "disorder.onnx"
DEFAULT_MODEL = "standard"
_SHIPPED = Path(__file__).parent / "weights"


@dataclass(frozen=True)
class Card:
    name: str
    version: str  # the start of the network file's SHA-256
    encoder: EncoderSpec | None
    outputs: list[str]
    thresholds: dict[str, float]
    backgrounds: dict[str, list[float]]  # each angle's bin frequencies in the training set
    training: dict[str, Any]
    # Format version 1 has neither of these.
    kind: str = "network"
    architecture: dict[str, Any] | None = None  # what rebuilds the network in PyTorch

    def write(self, folder: Path) -> None:
        fields = {"format_version": FORMAT_VERSION, **asdict(self)}
        (folder / CARD).write_text(json.dumps(fields, indent=1) + "\n", encoding="utf-8")

    @classmethod
    def read(cls, folder: Path) -> "Card":
        try:
            fields = json.loads((folder / CARD).read_bytes())
            if fields.pop("format_version") > FORMAT_VERSION:
                raise DihedraError(f"{folder} was written by a newer dihedra: upgrade to use it")
            if encoder := fields["encoder"]:
                fields["encoder"] = EncoderSpec(**encoder | {"layers": tuple(encoder["layers"])})
            return cls(**fields)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise DihedraError(f"{folder / CARD} is not a dihedra model card") from error


def shipped_models() -> list[str]:
    return sorted(card.parent.name for card in _SHIPPED.glob(f"*/{CARD}"))


def model_folder(model: StrPath) -> Path:
    """A shipped model's name wins over a folder of that name: write `./standard` for the folder."""
    if model in shipped_models():
        return _SHIPPED / model
    if not (Path(model) / CARD).is_file():
        raise DihedraError(
            f"no model {str(model)!r}: name {', '.join(shipped_models())}, "
            "or a folder that `dihedra train` wrote"
        )
    return Path(model)
