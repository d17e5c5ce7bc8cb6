"""Which protein each model is of."""

import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from dihedra.alignment import NOWHERE, Places
from dihedra.errors import DihedraWarning
from dihedra.ranking.candidates import Candidate
from dihedra.ranking.matching import LONGEST_TAG, completed, fit
from dihedra.readers.models import file_stem
from dihedra.readers.sequences import Record, listed
from dihedra.readers.structures import Trace

_TAG = re.compile("HHHHH|DYKDDDDK|WSHPQFEK|ENLYFQ|LEVLFQ|LVPRGS")


@dataclass
class Target:
    name: str
    sequence: str
    members: list[tuple[Candidate, Places]] = field(default_factory=list)


def assign(
    candidates: Iterable[Candidate], records: Iterable[Record]
) -> tuple[list[Target], list[Candidate]]:
    """The targets that have models, and the models that fit none."""
    targets = [Target(record.id, record.sequence) for record in records]
    strays, variants = [], []
    exact = {target.sequence: [target] for target in reversed(targets)}
    for candidate in candidates:
        likely = exact.get(candidate.trace.sequence, targets)
        fits = [(found, t) for t in likely if (found := fit(candidate.trace, t.sequence))]
        if not fits:
            strays.append(candidate)
            continue
        best, target = max(fits, key=lambda pair: pair[0].matches)
        target.members.append((candidate, best.places))
        if best.varies:
            variants.append(candidate.name)
    if variants:
        message = "scored as models of the target, though a few residues differ from its sequence"
        warnings.warn(f"{message}: {listed(variants)}", DihedraWarning, stacklevel=2)
    return [target for target in targets if target.members], strays


def infer(candidates: Sequence[Candidate]) -> list[Record]:
    """A name and a sequence for each protein: all the residues that its models have, less tags."""
    by_sequence: defaultdict[str, list[Candidate]] = defaultdict(list)
    for candidate in candidates:
        by_sequence[candidate.trace.sequence].append(candidate)
    sequences: list[str] = []
    groups: list[list[Candidate]] = []
    for letters in sorted(
        by_sequence, key=lambda text: (-len(text), -len(by_sequence[text]), text)
    ):
        copies = by_sequence[letters]
        for index, sequence in enumerate(sequences):
            if found := fit(copies[0].trace, sequence):
                sequences[index] = completed(sequence, letters, found.places)
                groups[index] += copies
                break
        else:
            sequences.append(letters)
            groups.append(list(copies))
    sequences = [
        _untagged(sequence, {member.trace.sequence: member.trace for member in group}.values())
        for sequence, group in zip(sequences, groups, strict=True)
    ]
    return sorted(map(Record, _names(groups), sequences))


def _untagged(sequence: str, traces: Iterable[Trace]) -> str:
    """Without a short end that holds a purification tag and that some model does without."""
    spans = [found.places[found.places != NOWHERE] for t in traces if (found := fit(t, sequence))]
    heads = (sequence[: span[0]] for span in spans)
    tails = (sequence[span[-1] + 1 :] for span in spans)
    head, tail = (
        min((len(end) for end in ends if len(end) <= LONGEST_TAG and _TAG.search(end)), default=0)
        for ends in (heads, tails)
    )
    return sequence[head : len(sequence) - tail] or sequence


def _names(groups: list[list[Candidate]]) -> list[str]:
    """The folder that holds a protein's models and no others; or else its first model's file."""
    folders = [{PurePath(member.name).parent.name for member in group} for group in groups]
    uses = Counter(name for names in folders for name in names)
    names: list[str] = []
    for group, (folder, *others) in zip(groups, folders, strict=True):
        own_folder = not others and uses[folder] == 1 and folder.strip(".")
        first_file = min(member.name for member in group).partition("#")[0]
        name = "_".join((folder if own_folder else file_stem(first_file)).split()) or "target"
        while name in names:
            name += "_2"
        names.append(name)
    return names
