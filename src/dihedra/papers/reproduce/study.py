"""The data and models that the reproductions share."""

import subprocess
import tarfile
import warnings
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from dihedra.errors import DihedraWarning
from dihedra.models.base import Resources
from dihedra.papers.perceptron import Floats
from dihedra.papers.profile_files import ProfileFiles
from dihedra.papers.reproduce.page import Page
from dihedra.papers.sources import ProfileSource
from dihedra.prediction import Prediction
from dihedra.predictor import Predictor
from dihedra.readers.chains import Chain, read_chains
from dihedra.readers.labels import Labelled, read_labels
from dihedra.readers.sequences import Record
from dihedra.readers.text import read_lines

DRAWS = 1000
SEED = 0


class Study:
    def __init__(
        self,
        table: Path,
        data: Path,
        page: Page,
        scratch: Path,
        threads: int,
        epochs: int = 1,
        ablation_folds: int = 1,
        standard: Path | None = None,
    ) -> None:
        self.table, self.data, self.page, self.threads = table, data, page, threads
        self.epochs, self.ablation_folds, self.standard = epochs, ablation_folds, standard
        self._scratch = scratch
        self._source = ProfileSource(Resources(threads))
        self._estimates: dict[str, Floats] = {}

    def chains(self, name: str) -> list[Chain]:
        """Those of a split or a set."""
        return [chain for chain in read_chains(self.table) if name in (chain.split, chain.set)]

    def labels(self, name: str) -> list[Labelled]:
        return read_labels(self.data / "disorder" / f"{name}.fasta.gz")

    def unpacked(self, name: str) -> Path:
        """The folder of that name, from `NAME.tar.xz`."""
        folder = self._scratch / Path(name).name
        if not folder.exists():
            with tarfile.open(self.data / f"{name}.tar.xz") as archive:
                archive.extractall(self._scratch, filter="data")
        return folder

    @cached_property
    def matrices(self) -> ProfileFiles:
        """Real PSI-BLAST matrices, named after chains."""
        return ProfileFiles([self.unpacked("profiles/psiblast")])

    def estimates(self, proteins: Sequence[Chain | Labelled]) -> list[Floats]:
        """Estimated profiles. Sets overlap, and no sequence is estimated twice."""
        new = dict.fromkeys(p.sequence for p in proteins if p.sequence not in self._estimates)
        for record, profile in self._source(Record("", sequence) for sequence in new):
            self._estimates[record.sequence] = profile
        return [self._estimates[protein.sequence] for protein in proteins]

    def estimated(self, proteins: Sequence[Chain | Labelled]) -> list[Record]:
        pairs = zip(proteins, self.estimates(proteins), strict=True)
        return [Record(p.id, p.sequence, profile=profile) for p, profile in pairs]

    def searched(self, proteins: Sequence[Labelled]) -> list[Record]:
        """With PSI-BLAST's profiles, from a sample of Swiss-Prot."""
        database = self._scratch / "swissprot"
        text = "".join(read_lines(self.data / "sequences" / "swissprot_sample.fasta.gz"))
        command = ["makeblastdb", "-dbtype", "prot", "-title", "sample", "-out", str(database)]
        subprocess.run(command, input=text, text=True, check=True, stdout=subprocess.DEVNULL)
        source = ProfileSource(Resources(self.threads, database=database))
        with warnings.catch_warnings(action="ignore", category=DihedraWarning):
            found = source(Record(protein.id, protein.sequence) for protein in proteins)
            return [record._replace(profile=profile) for record, profile in found]

    def predict(
        self, model: str, records: Iterable[Record], columns: str | None = None
    ) -> Iterator[Prediction]:
        return Predictor(model, columns=columns, threads=self.threads).predict_records(records)
