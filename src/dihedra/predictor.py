"""From sequences to predictions."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import accumulate

import numpy as np

from dihedra import models, papers
from dihedra.card import DEFAULT_MODEL, Card, model_folder, shipped_models
from dihedra.columns import resolve
from dihedra.cores import usable_cores
from dihedra.errors import DihedraError
from dihedra.files import StrPath, as_paths
from dihedra.models.base import Outputs, Resources
from dihedra.models.cpu import RESIDUES_PER_LIGHT_TASK
from dihedra.outputs import Derivation, available_columns, sources_of
from dihedra.parallel import grouped
from dihedra.prediction import Origin, Prediction
from dihedra.readers.sequences import Record, Sequences, read_sequence


class Predictor:
    """A model, loaded once.

    `model` is a shipped model's name, or a folder that `dihedra train` wrote. `columns` are column
    or group names (default: all that the model has, grids included). `threads` defaults to the
    cores that the process was given. `device` is "auto", "cpu" or "cuda". `encoder_dir` holds
    ESM-2's `model.safetensors`, to use in place of a download. The papers' models take `profiles`
    (files or folders), or a `database` for PSI-BLAST to search.
    """

    def __init__(
        self,
        model: StrPath = DEFAULT_MODEL,
        *,
        columns: str | Iterable[str] | None = None,
        threads: int | None = None,
        device: str = "auto",
        encoder_dir: StrPath | None = None,
        profiles: StrPath | Iterable[StrPath] = (),
        database: StrPath | None = None,
    ) -> None:
        if threads is not None and threads < 1:
            raise DihedraError("threads must be 1 or more")
        folder = model_folder(model)
        self.card = Card.read(folder)
        self.threads = threads or usable_cores()
        available = available_columns(self.card.outputs)
        self.columns = available if columns is None else resolve(columns, available)
        self._sources = sorted(sources_of(self.columns, self.card.outputs))
        self.origin = Origin(self.card.name, self.card.version, self.card.thresholds)
        self.takes_profiles = self.card.kind in papers.KINDS
        # A slower model's results are handed on one by one, as soon as they are there.
        is_light = not (self.card.encoder or self.takes_profiles)
        self._batch_residues = RESIDUES_PER_LIGHT_TASK if is_light else 1
        resources = Resources(self.threads, device, encoder_dir, as_paths(profiles), database)
        self._model = models.load(folder, self.card, resources)

    def prepare(self) -> None:
        """Download and quantise the encoder now, if need be, and not at the first prediction."""
        self._model.prepare()

    def predict(self, sequence: str, id: str | None = None) -> Prediction:
        """Predict one protein, given as its letters or as one FASTA record."""
        record = read_sequence(sequence)
        (prediction,) = self.predict_records([record._replace(id=id or record.id)])
        return prediction

    def predict_file(self, *paths: StrPath) -> Iterator[Prediction]:
        """Stream the proteins of FASTA files, in order. All are checked before the first result."""
        with Sequences(paths, profiles=self.takes_profiles) as sequences:
            yield from self.predict_records(sequences)

    def predict_many(self, sequences: Iterable[str]) -> Iterator[Prediction]:
        """Stream what `predict` would give for each, in order, keeping every core busy."""
        return self.predict_records(map(read_sequence, sequences))

    def predict_records(self, records: Iterable[Record]) -> Iterator[Prediction]:
        """Stream predictions for records that a reader has already cleaned."""
        results = self._model.outputs(records, self._sources)
        for batch in grouped(results, lambda result: len(result[0].sequence), self._batch_residues):
            yield from self._derive(batch)

    def _derive(self, batch: list[tuple[Record, Outputs]]) -> Iterator[Prediction]:
        """All at once: on one short protein, numpy spends its time on calls and not on numbers."""
        derived = [name for name in self.columns if name not in self._sources]
        joined = {
            name: np.concatenate([outputs[name] for _, outputs in batch])
            for name in sources_of(derived, self._sources)
        }
        sequences = [record.sequence for record, _ in batch]
        lengths = list(map(len, sequences))
        derivation = Derivation("".join(sequences), self.card.thresholds, joined, lengths)
        arrays = {name: derivation[name] for name in derived}
        del derivation, joined
        for (record, outputs), stop in zip(batch, accumulate(lengths), strict=True):
            span = slice(stop - len(record.sequence), stop)
            # Copies, so that a prediction that is kept does not keep its whole batch.
            columns = {
                name: arrays[name][span].copy() if name in arrays else outputs[name]
                for name in self.columns
            }
            yield Prediction(record.id, record.sequence, columns, self.origin)


def predict(sequence: str, model: StrPath = DEFAULT_MODEL) -> Prediction:
    """Every column for one protein. A shipped model stays loaded for the next call."""
    predictor = _shipped_predictor(model) if model in shipped_models() else Predictor(model)
    return predictor.predict(sequence)


_shipped_predictor = cache(Predictor)
