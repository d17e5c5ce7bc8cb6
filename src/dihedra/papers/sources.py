"""Where a protein's profile comes from."""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain, groupby, islice

from dihedra import models
from dihedra.card import DEFAULT_MODEL, Card, model_folder
from dihedra.errors import DihedraError, DihedraWarning
from dihedra.models.base import Model, Resources
from dihedra.papers import psiblast
from dihedra.papers.perceptron import Floats
from dihedra.papers.profile_files import ProfileFiles
from dihedra.parallel import ordered_map
from dihedra.readers.sequences import Record
from dihedra.substitution import log_odds

Profiled = tuple[Record, Floats]


class ProfileSource:
    """A record's own profile, or else a file's, or else a search's.

    Profiles are estimated only if neither files nor a database were named.
    """

    def __init__(self, resources: Resources) -> None:
        self.files = ProfileFiles(resources.profiles)
        self.estimated_by = ""  # the model and its version, once it has been needed
        self._resources = resources
        if resources.database:
            psiblast.check(resources.database)

    def __call__(self, records: Iterable[Record]) -> Iterator[Profiled]:
        """Stream each record, in order, with its profile."""
        for lacking, run in groupby(map(self._from_file, records), lambda r: r.profile is None):
            if not lacking:
                yield from ((record, _own_profile(record)) for record in run)
            elif self._resources.database:
                yield from self._search(run)
            else:
                for record, outputs in self._estimator.outputs(run, ["profile"]):
                    yield record, log_odds(outputs["profile"])

    def _from_file(self, record: Record) -> Record:
        if record.profile is not None or not self.files:
            return record
        profile = self.files.find(record.id, record.sequence)
        if profile is None and not self._resources.database:
            raise self.files.missing(record.id, record.sequence)
        return record._replace(profile=profile)

    def _search(self, records: Iterator[Record]) -> Iterator[Profiled]:
        first = list(islice(records, self._resources.threads))
        threads_each = self._resources.threads // len(first)
        search = partial(psiblast.search, database=str(self._resources.database))
        return ordered_map(
            lambda record: (record, search(record, threads=threads_each)),
            chain(first, records),
            len(first),
        )

    @cached_property
    def _estimator(self) -> Model:
        warnings.warn(
            f"no profile or database was given, so profiles are estimated by {DEFAULT_MODEL}",
            DihedraWarning,
            stacklevel=2,
        )
        folder = model_folder(DEFAULT_MODEL)
        card = Card.read(folder)
        self.estimated_by = f"{card.name} {card.version}"
        return models.load(folder, card, replace(self._resources, profiles=(), database=None))


def _own_profile(record: Record) -> Floats:
    if record.profile is None or record.profile.shape != (len(record.sequence), 20):
        raise DihedraError(f"the profile of {record.id} needs 20 scores for each residue")
    return record.profile
