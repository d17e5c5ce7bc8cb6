"""The sizes that set one network apart from another."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class TrunkShape:
    width: int
    blocks: int  # half before the coarse part, and half after
    coarse_width: int
    coarse_blocks: int


@dataclass(frozen=True)
class Shape:
    trunk: TrunkShape
    # A first, small trunk that alone gives the disorder columns.
    disorder_trunk: TrunkShape | None = None
    components: int = 6  # of the joint phi/psi grid
    members: int = 1  # networks whose probabilities are averaged

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Shape":
        trunks: dict[str, Any] = {
            k: TrunkShape(**v) for k, v in fields.items() if isinstance(v, dict)
        }
        return cls(**fields | trunks)
