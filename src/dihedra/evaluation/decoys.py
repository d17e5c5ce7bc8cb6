"""A decoy set: 3D models of known accuracy.

`NAME.tsv` has the columns `target`, `model` and `gdt_ts` (0 to 100), and any further scores.
A folder or archive of the same name holds `TARGET/MODEL` and, if known, `natives/TARGET.pdb`.
"""

import csv
import warnings
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path, PurePath

import numpy as np

from dihedra.alignment import spread
from dihedra.errors import DihedraError, DihedraWarning
from dihedra.geometry import Floats
from dihedra.ranking import targets
from dihedra.ranking.candidates import Candidate, ChainChoice, read_candidates
from dihedra.ranking.ranker import backbone_on
from dihedra.readers.models import file_stem
from dihedra.readers.sequences import Record
from dihedra.readers.text import read_lines
from dihedra.superposition import s_scores

NATIVES = "natives"
KEYS, TRUTH = ("target", "model"), "gdt_ts"
NOT_A_RANKING = ("tm",)
_BESIDE = ("", ".tar.xz", ".tar.gz", ".tar.bz2", ".tar", ".tgz", ".zip")


@dataclass(frozen=True)
class Decoys:
    """One target's. Each array has a row for each of its members, in their order."""

    target: targets.Target
    gdt_ts: Floats
    peers: dict[str, Floats]
    s_scores: Floats | None  # (models, L); NaN where the model or the native lacks the residue


def read_decoys(table: Path, workers: int = 1) -> list[Decoys]:
    rows = _read_table(table)
    stem = table.with_name(table.name.rpartition(".tsv")[0] or table.stem)
    source = next((path for end in _BESIDE if (path := Path(f"{stem}{end}")).exists()), None)
    if source is None:
        raise DihedraError(f"{table}: its models belong in {stem}, or in an archive of that name")
    candidates, skipped = read_candidates([source], ChainChoice(), workers)
    found = {(PurePath(c.name).parent.name, PurePath(c.name).name): c for c in candidates}
    natives = {file_stem(name): c for (folder, name), c in found.items() if folder == NATIVES}
    decoys = []
    for name, models in rows.items():
        for model in (model for model in models if (name, model) not in found):
            causes = (cause for path, cause in skipped.items() if path.endswith(f"{name}/{model}"))
            raise DihedraError(f"{source}: {name}/{model}: {next(causes, 'not there')}")
        target = _target(name, [found[name, model] for model in models])
        columns = {
            key: np.array([row[key] for row in models.values()])
            for key in next(iter(models.values()))
        }
        truth = _true_s_scores(target, natives[name]) if name in natives else None
        decoys.append(Decoys(target, columns.pop(TRUTH), columns, truth))
    return decoys


def _read_table(table: Path) -> dict[str, dict[str, dict[str, float]]]:
    """The numbers of each model of each target."""
    reader = csv.DictReader(read_lines(table), delimiter="\t")
    if not {*KEYS, TRUTH} <= {*(reader.fieldnames or ())}:
        raise DihedraError(
            f"{table}: expected the tab-separated columns {', '.join(KEYS)}, {TRUTH}"
        )
    rows: defaultdict[str, dict[str, dict[str, float]]] = defaultdict(dict)
    for row in reader:
        target, model = (row.pop(key) for key in KEYS)
        try:
            rows[target][model] = {k: float(v) for k, v in row.items() if k not in NOT_A_RANKING}
        except (ValueError, TypeError) as error:
            message = "expected a number in every column but target and model"
            raise DihedraError(f"{table}, line {reader.line_num}: {message}") from error
    if not any(row[TRUTH] > 1 for models in rows.values() for row in models.values()):
        raise DihedraError(f"{table}: expected models with {TRUTH} on a scale of 0 to 100")
    return rows


def _target(name: str, candidates: list[Candidate]) -> targets.Target:
    """As `dihedra rank` would infer it: the native has no say."""
    records = targets.infer(candidates)
    with warnings.catch_warnings(action="ignore", category=DihedraWarning):
        found, strays = targets.assign(candidates, [Record(name, records[0].sequence)])
    if strays:
        raise DihedraError(f"the models of {name} are of different proteins: see {strays[0].name}")
    return found[0]


def _true_s_scores(target: targets.Target, native: Candidate) -> Floats:
    length = len(target.sequence)
    truth = spread(native.trace.backbone, native.trace.place_on(target.sequence), length)[:, 1]
    traces = (backbone_on(member, length)[None, :, 1] for member in target.members)
    return np.vstack([s_scores(truth, trace) for trace in traces])
