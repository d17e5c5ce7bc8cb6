"""Our networks in PyTorch, on batches of windows of like length."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import torch

from dihedra.card import Card
from dihedra.devices import without_cudnn
from dihedra.encoder import cache
from dihedra.encoder.cuda import BatchEncoder
from dihedra.errors import DihedraError
from dihedra.models.base import Outputs, Resources
from dihedra.models.windowed import Results, Window, WindowedModel
from dihedra.network import stored
from dihedra.network.batching import batches_of, padded_length, presence
from dihedra.network.network import Network
from dihedra.parallel import grouped, ordered_map
from dihedra.residues import encode

RESIDUES_SORTED_TOGETHER = 250_000
BATCH_RESIDUES = 16_000


class CudaNetwork(WindowedModel):
    def __init__(
        self, folder: Path, card: Card, resources: Resources, device: str = "cuda"
    ) -> None:
        self._folder, self._card, self._source = folder, card, resources.encoder_dir
        self._device = torch.device(device)

    def prepare(self) -> None:
        _ = self._encoder, self._network

    @cached_property
    def _encoder(self) -> BatchEncoder | None:
        spec = self._card.encoder
        return BatchEncoder(cache.prepare(spec, self._source), self._device) if spec else None

    @cached_property
    def _network(self) -> Network:
        return stored.load(self._folder, self._card).to(self._device)

    def _run_all(self, todo: Iterator[Window], names: Sequence[str]) -> Iterator[Results]:
        self.prepare()
        # On a thread, so that the GPU works on one group while the caller writes the last.
        run = partial(self._run, stored.Inference(self._network, names))
        groups = grouped(todo, lambda window: len(window.residues), RESIDUES_SORTED_TOGETHER)
        try:
            yield from ordered_map(run, groups, 1, ahead=2)
        except torch.OutOfMemoryError as error:
            raise DihedraError(
                "the GPU is out of memory: free some, or use --device cpu"
            ) from error

    @torch.inference_mode()
    def _run(self, inference: stored.Inference, group: list[Window]) -> Results:
        sizes = [len(window.residues) for window in group]
        batches = batches_of(enumerate(sizes), BATCH_RESIDUES)
        # All are queued before any is read, so the GPU never waits for the processor.
        pending = [self._start(inference, [group[index] for index in batch]) for batch in batches]
        if self._device.type == "cuda":
            torch.cuda.synchronize()
        results: dict[int, Outputs] = {}
        for batch, tensors in zip(batches, pending, strict=True):
            arrays = dict(zip(inference.outputs, (t.numpy() for t in tensors), strict=True))
            for row, index in enumerate(batch):
                results[index] = {k: v[row, : sizes[index]].copy() for k, v in arrays.items()}
        return [(window, results[index]) for index, window in enumerate(group)]

    def _start(self, inference: stored.Inference, batch: list[Window]) -> list[torch.Tensor]:
        codes = [encode(window.residues) for window in batch]
        padded = np.zeros((len(batch), padded_length(len(codes[0]))), np.int64)
        for row, window_codes in zip(padded, codes, strict=True):
            row[: len(window_codes)] = window_codes
        residues, lengths, protein_lengths = (
            torch.as_tensor(values).to(self._device, non_blocking=True)
            for values in (padded, list(map(len, codes)), [len(w.record.sequence) for w in batch])
        )
        embedding = self._encoder(residues, lengths) if self._encoder else None
        present = presence(lengths, padded.shape[1])[..., None].float()
        with without_cudnn():
            outputs = inference(residues, protein_lengths.float(), embedding, present)
        return [rows.unflatten(0, padded.shape).to("cpu", non_blocking=True) for rows in outputs]
