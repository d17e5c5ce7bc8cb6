"""A predictor's arguments, in a form that can be sent to another machine."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from dihedra import papers
from dihedra.card import DEFAULT_MODEL, Card, model_folder, shipped_models
from dihedra.errors import DihedraError
from dihedra.files import StrPath, sha256
from dihedra.models.base import Resources
from dihedra.outputs import available_columns
from dihedra.predictor import Predictor
from dihedra.readers.profiles import is_profile


@dataclass(frozen=True)
class Setup:
    model: StrPath
    resources: Resources

    @property
    def card(self) -> Card:
        return Card.read(model_folder(self.model))

    def predictor(self, columns: Iterable[str]) -> Predictor:
        available = available_columns(self.card.outputs)
        computed = [name for name in columns if name in available] or available[:1]
        return Predictor(self.model, columns=computed, **vars(self.resources))

    def for_workers(self) -> Self:
        """A worker has a working folder of its own, and runs a shard on each of its threads."""
        own = self.resources
        resources = replace(
            own,
            threads=1,
            encoder_dir=own.encoder_dir and os.path.abspath(own.encoder_dir),
            profiles=tuple(map(os.path.abspath, own.profiles)),
            database=own.database and os.path.abspath(own.database),
        )
        model = self.model if self.model in shipped_models() else os.path.abspath(self.model)
        return replace(self, model=model, resources=resources)

    def model_identity(self) -> str:
        cards = [self.card]
        if cards[0].kind in papers.KINDS:  # which may have their profiles estimated
            cards.append(Card.read(model_folder(DEFAULT_MODEL)))
        facts = [
            (c.version, sorted(c.thresholds.items()), c.encoder and c.encoder.key) for c in cards
        ]
        return f"{cards[0].name} {_digest(facts)[:12]}"

    def profiles_identity(self) -> str:
        facts = []
        for path in map(Path, self.resources.profiles):
            if not (path.is_dir() or path.is_file()):
                raise DihedraError(f"{path}: shards need profiles in files that can be read again")
            files = filter(is_profile, path.rglob("[!.]*")) if path.is_dir() else [path]
            facts += [(file.name, sha256(file)) for file in files if file.is_file()]
        return _digest(sorted(facts)) if facts else ""


def _digest(facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()
