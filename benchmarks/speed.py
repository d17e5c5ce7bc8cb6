"""Time a model with an encoder beside that bare encoder in `transformers`, on the processor.

python benchmarks/speed.py PROTEOME.fasta MODEL RESIDUES
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from timing import DIHEDRA, ONE_PROTEIN, REPEATS, Row, report, sample, timed, write_fasta

from dihedra import Predictor
from dihedra.encoder.runtime import tokenise
from dihedra.encoder.spec import EncoderSpec

TITIN = 35_000
# The bare encoder stops early, since emulated bfloat16 would take an hour over the whole batch.
SECONDS = {"float32": 40, "bfloat16": 10}


def commands(model: str, batch: list[str], folder: Path) -> Iterator[Row]:
    joined = "".join(batch)
    predict = [*DIHEDRA, "--model", model, "--device", "cpu"]
    to_text = [*predict, "-o", folder / "out.csv"]
    one = write_fasta(folder / "one.fasta", [joined[:ONE_PROTEIN]])
    yield from timed("one protein", "dihedra predict", [*to_text, one], REPEATS)
    many = write_fasta(folder / "many.fasta", batch)
    yield from timed(f"{len(joined)} residues", "dihedra predict", [*to_text, many])
    longest = joined[:TITIN]
    long = write_fasta(folder / "long.fasta", [longest])
    everything = [*predict, "--columns", "all,grids,profile", "-o", folder / "out.parquet", long]
    yield from timed(f"a protein of {len(longest)}", "dihedra predict, every column", everything)


def api(predictor: Predictor, batch: list[str]) -> Iterator[Row]:
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        predictor.predict("".join(batch)[:ONE_PROTEIN])
        times.append(time.perf_counter() - start)
    yield "one protein", "Predictor.predict, loaded", statistics.median(times), "s"


def bare_encoder(spec: EncoderSpec, batch: list[str]) -> Iterator[Row]:
    """On every core, a protein a call (so no padding), and with loading left out.

    The weights are random, which changes no timing and needs no download.
    """
    import torch
    from transformers import EsmConfig, EsmModel

    config = EsmConfig(
        vocab_size=33,
        mask_token_id=32,
        pad_token_id=1,
        hidden_size=spec.width,
        intermediate_size=4 * spec.width,
        num_hidden_layers=max(spec.layers),
        num_attention_heads=spec.attention_heads,
        position_embedding_type="rotary",
        token_dropout=True,
    )
    model = EsmModel(config, add_pooling_layer=False)
    for precision, limit in SECONDS.items():
        model = model.to(getattr(torch, precision)).eval()
        with torch.inference_mode():
            model(torch.from_numpy(tokenise("MKV")))
            start, residues = time.perf_counter(), 0
            for sequence in batch:
                model(torch.from_numpy(tokenise(sequence)))
                residues += len(sequence)
                if time.perf_counter() - start > limit:
                    break
        yield f"{residues} residues", f"transformers {precision}", time.perf_counter() - start, "s"


def main(proteome: str, model: str, residues: str) -> None:
    batch = sample(proteome, int(residues))
    predictor = Predictor(model, device="cpu")
    predictor.prepare()
    assert predictor.card.encoder
    # The commands go first: a child's peak memory would count this process's loaded models.
    with tempfile.TemporaryDirectory() as folder:
        rows = commands(model, batch, Path(folder)), api(predictor, batch)
        report(chain(*rows, bare_encoder(predictor.card.encoder, batch)))


if __name__ == "__main__":
    main(*sys.argv[1:])
