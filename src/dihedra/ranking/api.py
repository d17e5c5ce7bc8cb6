"""`dihedra.rank`. What it needs is imported when it is called."""

import os
from collections.abc import Iterable

from dihedra.card import DEFAULT_MODEL
from dihedra.files import StrPath, as_paths
from dihedra.predictor import Predictor
from dihedra.ranking.result import Ranking
from dihedra.readers.sequences import Record, Sequences


def rank(
    paths: StrPath | Iterable[StrPath],
    sequence: StrPath | None = None,
    *,
    chain: str | None = None,
    consensus: bool = False,
    model: StrPath | Predictor = DEFAULT_MODEL,
    threads: int | None = None,
    encoder_dir: StrPath | None = None,
) -> Ranking:
    """Rank the 3D models in PDB or mmCIF files, folders and archives, best first.

    `sequence` is the target's letters, or a FASTA file of one or more targets; by default it is
    inferred from the models. `chain` names the chain to score. `consensus` ranks by the models'
    agreement with each other too. `model`, which predicts from the sequence, may be a `Predictor`
    that has the grids among its columns.
    """
    from dihedra.ranking.ranker import Ranker

    if not isinstance(model, Predictor):
        model = Predictor(model, threads=threads, encoder_dir=encoder_dir)
    given = [] if sequence is None else _read_targets(sequence)
    return Ranker(model, encoder_dir).rank_files(as_paths(paths), given, chain, consensus)


def _read_targets(sequence: StrPath) -> list[Record]:
    typed = isinstance(sequence, str) and not os.path.exists(sequence)
    with Sequences(typed=[str(sequence)]) if typed else Sequences([sequence]) as records:
        return list(records)
