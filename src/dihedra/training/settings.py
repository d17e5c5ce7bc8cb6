"""The choices that shape a training run."""

from dataclasses import dataclass

from dihedra.encoder.spec import ESM2_150M, ESM2_650M, EncoderSpec
from dihedra.network.shape import Shape, TrunkShape


@dataclass(frozen=True)
class Settings:
    encoder: EncoderSpec | None
    shape: Shape
    seed: int = 0
    epochs: int = 4
    finishing_epochs: int = 0  # after those, on the true labels alone
    batch_residues: int = 4096
    learning_rate: float = 3e-3
    weight_decay: float = 0.1
    dropout: float = 0.2
    mutation: float = 0  # the largest share of a window to redraw from its profile


# The design of each shipped model. Its recipe adds what suits the data, a teacher and a GPU.
PRESETS = {
    "standard": Settings(ESM2_150M, Shape(TrunkShape(256, 2, 256, 2))),
    "accurate": Settings(
        ESM2_650M, Shape(TrunkShape(256, 2, 192, 2), members=4), weight_decay=0.3, dropout=0.3
    ),
    "fast": Settings(
        None,
        Shape(TrunkShape(64, 4, 192, 2), TrunkShape(64, 2, 192, 3), components=3),
        learning_rate=6e-3,
        weight_decay=0.05,
        dropout=0,
        mutation=0.3,
    ),
}
