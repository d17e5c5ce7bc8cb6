"""The one result type."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from dihedra.columns import COLUMNS, KEYS, resolve
from dihedra.grid import mixture_factors
from dihedra.regions import Region, Span, describe, find
from dihedra.restraints import Restraint, restrain
from dihedra.version import __version__

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame


@dataclass(frozen=True)
class Origin:
    """The model that made a result: `measured`, with no version, for what a structure shows."""

    model: str = ""
    version: str = ""
    thresholds: Mapping[str, float] = field(default_factory=dict)

    def threshold(self, column: str) -> float:
        """The probability from which a residue is called; even odds if the model gives none."""
        return self.thresholds.get(column, 0.5)

    def __str__(self) -> str:
        source = f"model {self.model} {self.version}" if self.version else self.model
        # On one line, for the comments of text formats.
        return ", ".join(filter(None, [f"dihedra {__version__}", " ".join(source.split())]))


@dataclass(frozen=True, eq=False, repr=False)
class Prediction:
    """One protein's columns, each an array with a row a residue: `p.phi`, or `p["phi"]`.

    Arrays count from 0, like all arrays; a position counts from 1.
    """

    id: str
    sequence: str
    columns: Mapping[str, NDArray[Any]]
    origin: Origin = field(default_factory=Origin)

    def __len__(self) -> int:
        return len(self.sequence)

    def __contains__(self, column: str) -> bool:
        return column in self.columns

    def __getitem__(self, column: str) -> NDArray[Any]:
        if column not in self.columns:
            raise KeyError(self._lacks(column))
        return self.columns[column]

    def __getattr__(self, name: str) -> NDArray[Any]:
        if name not in COLUMNS:
            raise AttributeError(f"Prediction has no attribute {name!r}")
        if name not in self.columns:
            raise AttributeError(self._lacks(name))
        return self.columns[name]

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self.columns})

    def __repr__(self) -> str:
        return f"<Prediction {self.id!r}: {len(self)} residues, {len(self.columns)} columns>"

    def ramachandran(self, position: int) -> NDArray[np.floating]:
        """Joint probabilities at a position from 1 to L: shape (72, 72), phi by psi."""
        if not 1 <= position <= len(self):
            raise IndexError(f"position {position} is outside 1 to {len(self)}")
        phi, psi = mixture_factors(self["ramachandran"][position - 1])
        return phi.T @ psi

    def regions(self) -> list[Region]:
        """Disordered regions, then binding regions, each in order along the sequence."""
        return find(self.columns, self.origin.threshold)

    def region(self, start: int, end: int, name: str = "") -> Region:
        """The figures of any stretch, from position `start` to `end` inclusive."""
        if not 1 <= start <= end <= len(self):
            raise IndexError(f"{start} to {end} is not a stretch within 1 to {len(self)}")
        return describe(self.columns, Span(start, end, name))

    def restraints(self) -> list[Restraint]:
        """Bounds on phi and psi, for the residues whose grids are sharp and have one mode."""
        return restrain(self.columns)

    def to_pandas(self) -> "DataFrame":
        """A row a residue, with the columns of a text table. Needs pandas."""
        from pandas import DataFrame

        keys = (self.id, np.arange(1, len(self) + 1), list(self.sequence))
        scalars = {name: values for name, values in self.columns.items() if values.ndim == 1}
        return DataFrame(dict(zip(KEYS, keys, strict=True)) | scalars)

    def plot(
        self,
        columns: str | Iterable[str] | None = None,
        *,
        regions: Iterable[tuple[int, int] | tuple[int, int, str]] = (),
        start: int = 1,
        end: int | None = None,
    ) -> "Figure":
        """Tracks along the sequence, from position `start` to `end`, with `regions` shaded.

        `columns` are column or group names (default: all that can be drawn).
        """
        from dihedra.figures import draw_tracks, shown_figure

        shown = self.region(start, len(self) if end is None else end)
        names = self.columns if columns is None else resolve(columns, self.columns)
        chosen = replace(self, columns={name: self[name] for name in names})
        shaded = [*chosen.regions(), *(self.region(*span) for span in regions)]
        return draw_tracks(chosen, shaded, Span(shown.start, shown.end), shown_figure)

    def plot_ramachandran(self, position: int) -> "Figure":
        """The joint probabilities of phi and psi at a position from 1 to L."""
        from dihedra.figures import draw_ramachandran, shown_figure

        return draw_ramachandran(self, position, shown_figure)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]] | None:
        from dihedra.figures import preview

        return preview(self)

    def _lacks(self, column: str) -> str:
        return f"this prediction has no column {column!r}, only {', '.join(self.columns)}"
