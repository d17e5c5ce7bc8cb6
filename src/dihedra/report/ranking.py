"""The report on a ranking: the scores, and a map of where each model disagrees."""

from typing import BinaryIO

import numpy as np

from dihedra.prediction import Origin
from dihedra.ranking.result import CONSENSUS_SCORES, SCORES, Ranking
from dihedra.report.page import PALETTE, page, write_json, write_packed

STEPS = 100  # a residue's score is a byte: 0 if it is absent, else 1 and this many steps more


def write_ranking(file: BinaryIO, ranking: Ranking, origin: Origin) -> None:
    meanings = SCORES | CONSENSUS_SCORES
    scores = [name for name in ranking.columns if name in meanings]
    targets = []
    with page(file, "ranking", ["panels", "ranking"]):
        for index, (name, target) in enumerate(ranking.targets.items()):
            models = ranking.of(name)
            codes = (np.nan_to_num(1 + m.residue_scores * STEPS).round() for m in models)
            write_packed(file, f"map{index}", b"".join(bytes(c.astype(np.uint8)) for c in codes))
            rows = [
                [model.model, model.rank, *(round(float(getattr(model, s)), 3) for s in scores)]
                for model in models
            ]
            states = target.ss3.tolist() if "ss3" in target else None
            targets.append({"name": name, "sequence": target.sequence, "ss3": states, "rows": rows})
        contents = {
            "origin": str(origin),
            "palette": PALETTE,
            "steps": STEPS,
            "fields": [{"title": name, "help": meanings[name]} for name in scores],
            "targets": targets,
            "skipped": dict(ranking.skipped),
        }
        write_json(file, "contents", contents)
