"""Label proteins with a trained model, for another to learn from."""

import zlib
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from dihedra import models
from dihedra.card import Card, model_folder
from dihedra.encoder.cache import cache_root
from dihedra.files import StrPath
from dihedra.grid import PHI, mixture_factors
from dihedra.models.base import Outputs, Resources
from dihedra.outputs import COUNTS, PROBABILITIES, Array
from dihedra.parallel import ordered_map
from dihedra.readers.sequences import Record
from dihedra.training.dataset import Example, Protein
from dihedra.training.shards import Arrays, Shards

# A distribution is kept as this many bins drawn from it, in a hundredth of the space.
DRAWS = 8
_DRAWN_FROM = {
    "phi": "ramachandran",
    "psi": "ramachandran",
    "theta": "theta_grid",
    "tau": "tau_grid",
    "ss8": "ss8_probabilities",
}
_KEPT = ("profile", "rsa", *COUNTS, *PROBABILITIES)


class Teacher:
    def __init__(self, model: StrPath, resources: Resources) -> None:
        self._folder, self._resources = model_folder(model), resources
        self.card = Card.read(self._folder)
        self._drawn = [name for name, output in _DRAWN_FROM.items() if output in self.card.outputs]
        self._kept = [name for name in _KEPT if name in self.card.outputs]

    def examples(self, sequences: Sequence[str]) -> Iterator[Example]:
        """Labels are cached, so a second pupil, or a resumed run, gets them at once."""
        store = Shards(cache_root() / "lessons" / self.card.version)
        if missing := sorted(store.missing(sequences), key=len):
            model = models.load(self._folder, self.card, self._resources)
            names = sorted({*self._kept, *(_DRAWN_FROM[name] for name in self._drawn)})
            outputs = model.outputs((Record("", sequence) for sequence in missing), names)
            lessons = ordered_map(self._lesson, outputs, min(4, self._resources.threads))
            store.write("Labelling", sum(map(len, missing)), lessons)
        names = [*self._drawn, *self._kept]
        for sequence in dict.fromkeys(sequences):
            targets = dict(zip(names, store.read(sequence, names), strict=True))
            yield from Protein(sequence, targets).examples()

    def _lesson(self, result: tuple[Record, Outputs]) -> tuple[str, Arrays]:
        (_, sequence, *_), outputs = result
        draw_from = partial(draw, np.random.default_rng(zlib.crc32(sequence.encode())))
        bins = {}
        if "ramachandran" in outputs:
            phi, psi = mixture_factors(outputs["ramachandran"])
            component, bins["phi"] = np.divmod(draw_from(phi.reshape(len(phi), -1)), PHI.bins)
            rows = np.arange(len(psi))[:, None] * psi.shape[1] + component
            bins["psi"] = draw_from(psi.reshape(-1, PHI.bins), rows)
        for name in [name for name in self._drawn if name not in bins]:
            bins[name] = draw_from(outputs[_DRAWN_FROM[name]])
        lesson: Arrays = {name: values.astype(np.int8) for name, values in bins.items()}
        return sequence, lesson | {name: outputs[name].astype(np.float16) for name in self._kept}


def draw(rng: np.random.Generator, grids: Array, rows: Array | None = None) -> NDArray[np.intp]:
    """Bins (L, DRAWS) from each row of `grids`, or from the `rows` (L, DRAWS) that are named.

    A residue's draws are evenly spaced quantiles, which stand for a grid better than random ones.
    """
    if rows is None:
        rows = np.arange(len(grids))[:, None]
    order = rng.permuted(np.broadcast_to(np.arange(DRAWS), (len(rows), DRAWS)), axis=1)
    quantiles = (order + rng.random((len(rows), 1))) / DRAWS
    bins = grids.shape[1]
    running = np.cumsum(grids, dtype=np.float64)
    edges = np.concatenate([[0], running[bins - 1 :: bins]])
    places = edges[rows] + quantiles * (edges[rows + 1] - edges[rows])
    return np.asarray(np.minimum(running.searchsorted(places, "right") - rows * bins, bins - 1))
