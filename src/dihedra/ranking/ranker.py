"""Predict once for each target, and score its models."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from dihedra.alignment import NOWHERE, Places, spread
from dihedra.columns import COLUMNS
from dihedra.encoder.contacts import ContactPredictor
from dihedra.errors import DihedraError, DihedraWarning
from dihedra.files import StrPath
from dihedra.geometry import Floats
from dihedra.prediction import Prediction
from dihedra.predictor import Predictor
from dihedra.processes import batched_map
from dihedra.progress import progress_bar
from dihedra.ranking import consensus, targets
from dihedra.ranking.candidates import Candidate, ChainChoice, read_candidates
from dihedra.ranking.estimate import weights_for
from dihedra.ranking.result import RankedModel, Ranking
from dihedra.ranking.targets import Target
from dihedra.ranking.terms import GRIDS, STRUCTURE_COLUMNS, Expectation
from dihedra.readers.models import report_skipped
from dihedra.readers.sequences import Record, listed

RESIDUES_A_BATCH = 10_000


class Ranker:
    def __init__(self, predictor: Predictor, encoder_dir: StrPath | None = None) -> None:
        lacking = [name for name in GRIDS if name not in predictor.columns]
        if lacking := lacking or ([] if predictor.card.backgrounds else ["backgrounds"]):
            raise DihedraError(
                f"{predictor.card.name} cannot rank 3D models, as it gives no {', '.join(lacking)}"
            )
        self.predictor = predictor
        self._encoder_dir = encoder_dir
        self._contacts: ContactPredictor | None = None
        self._lacking = [name for name in STRUCTURE_COLUMNS if name not in predictor.columns]

    def rank_files(
        self, paths: Iterable[StrPath], given: Sequence[Record], chain: str | None, agree: bool
    ) -> Ranking:
        choice = ChainChoice(chain, [record.sequence for record in given])
        candidates, skipped = read_candidates(paths, choice, self.predictor.threads)
        found, strays = targets.assign(candidates, given or targets.infer(candidates))
        skipped |= {stray.name: "not a model of the given sequence" for stray in strays}
        report_skipped(skipped, nothing_left=not found)
        if len(found) > 1:
            sizes = listed([f"{target.name} ({len(target.members)})" for target in found])
            message = f"the models are of {len(found)} different proteins, each ranked by itself"
            warnings.warn(f"{message}: {sizes}", DihedraWarning, stacklevel=3)
        return replace(self.rank_targets(found, agree), skipped=skipped)

    def rank_targets(self, found: Sequence[Target], agree: bool) -> Ranking:
        if self._lacking:
            message = f"{self.predictor.card.name} gives no {', '.join(self._lacking)}"
            warnings.warn(f"{message}: score rests on angles alone", DihedraWarning, stacklevel=4)
        self.predictor.prepare()
        ranked, predictions = [], {}
        with progress_bar("Scoring", sum(len(t.members) for t in found), "models") as advance:
            for target, (prediction, expectation) in zip(found, self.expect(found), strict=True):
                ranked += self._rank(target, expectation, agree, advance)
                flat = {n: v for n, v in prediction.columns.items() if COLUMNS[n].kind != "list"}
                predictions[target.name] = replace(prediction, columns=flat)
        return Ranking(ranked, predictions)

    def expect(self, found: Iterable[Target]) -> Iterator[tuple[Prediction, Expectation]]:
        card = self.predictor.card
        if card.encoder and not self._lacking and not self._contacts:
            self._contacts = ContactPredictor(
                card.encoder, self._encoder_dir, self.predictor.threads
            )
        records = (Record(target.name, target.sequence) for target in found)
        for prediction in self.predictor.predict_records(records):
            contacts = self._contacts.predict(prediction.sequence) if self._contacts else None
            yield prediction, Expectation(prediction, card.backgrounds, contacts)

    def _rank(
        self,
        target: Target,
        expectation: Expectation,
        agree: bool,
        advance: Callable[[int], object],
    ) -> list[RankedModel]:
        length, workers = len(target.sequence), self.predictor.threads
        score = partial(_score, target.name, expectation)
        models = []
        share = length / RESIDUES_A_BATCH
        for model in batched_map(score, target.members, lambda _: share, workers):
            models.append(model)
            advance(1)
        order = sorted(range(len(models)), key=lambda at: (-models[at].score, models[at].model))
        models = [models[at] for at in order]
        if agree:
            traces = [backbone_on(target.members[at], length)[:, 1].copy() for at in order]
            scores = np.array([model.score for model in models])
            agreements = consensus.agreements(traces, scores, workers)
            weight = weights_for(expectation.names).agreement
            blends = scores + weight * np.nan_to_num(agreements - scores)
            models = [
                replace(models[at], agreement=float(agreements[at]), consensus=float(blends[at]))
                for at in np.argsort(-blends, kind="stable")
            ]
        return [replace(model, rank=rank) for rank, model in enumerate(models, 1)]


def backbone_on(member: tuple[Candidate, Places], length: int) -> Floats:
    """The model's backbone, with a row for each residue of its target."""
    candidate, places = member
    return spread(candidate.trace.backbone, places, length)


def _score(target: str, expectation: Expectation, member: tuple[Candidate, Places]) -> RankedModel:
    (name, trace, _), places = member
    length = len(expectation.sequence)
    terms = expectation.terms(backbone_on(member, length))
    score, residue_scores = weights_for(terms.whole).estimate(terms)
    return RankedModel(
        model=name,
        target=target,
        rank=0,
        score=score,
        pe_phi=terms.pe_scores["phi"],
        pe_psi=terms.pe_scores["psi"],
        pe_theta=terms.pe_scores["theta"],
        pe_tau=terms.pe_scores["tau"],
        coverage=float(np.count_nonzero(places != NOWHERE) / length),
        residue_scores=residue_scores,
        chain=trace.chain,
        numbers=trace.numbering(places, length)["number"],
    )
