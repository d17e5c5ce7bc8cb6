"""Which encoder a model was trained on."""

from dataclasses import dataclass

# ESM-2 was trained on no longer sequences.
MAX_WINDOW = 1022


@dataclass(frozen=True)
class EncoderSpec:
    name: str
    repository: str
    revision: str
    sha256: str  # of model.safetensors
    megabytes: int
    width: int
    attention_heads: int
    layers: tuple[int, ...]  # whose outputs, counted from 1, feed the network

    @property
    def features(self) -> int:
        return self.width * len(self.layers)

    @property
    def key(self) -> str:
        """Names all that embeddings depend on. Raise `q1` when the graph's numbers change."""
        return f"{self.name}-{self.sha256[:8]}-q1-layers-{'-'.join(map(str, self.layers))}"


ESM2_150M = EncoderSpec(
    name="esm2-150m",
    repository="facebook/esm2_t30_150M_UR50D",
    revision="a695f6045e2e32885fa60af20c13cb35398ce30c",
    sha256="c3f1da8aea53bddd32c246c86168c23b9fd72341fb9db9a94436f855f5053566",
    megabytes=595,
    width=640,
    attention_heads=20,
    layers=(27, 29, 30),
)
ESM2_650M = EncoderSpec(
    name="esm2-650m",
    repository="facebook/esm2_t33_650M_UR50D",
    revision="08e4846e537177426273712802403f7ba8261b6c",
    sha256="a08adabb949fa67ad3c14b509d04fd60368b35007b0095e3358f81200c4f4db0",
    megabytes=2610,
    width=1280,
    attention_heads=20,
    layers=(30, 32, 33),
)
