"""Run NCBI's PSI-BLAST as both papers did."""

import shutil
import subprocess
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

from dihedra.errors import DihedraError, DihedraWarning
from dihedra.files import StrPath
from dihedra.papers.perceptron import Floats
from dihedra.readers.profiles import read_profile
from dihedra.readers.sequences import Record
from dihedra.residues import AMINO_ACIDS, encode
from dihedra.substitution import blosum62

ITERATIONS = 3
E_VALUE = 0.001


def check(database: StrPath) -> None:
    """Fail now if a search would."""
    _run("blastdbcmd", database, "-dbtype", "prot", "-info")


def search(record: Record, database: StrPath, threads: int = 1) -> Floats:
    letters = "".join((AMINO_ACIDS + "X")[code] for code in encode(record.sequence))
    with TemporaryDirectory() as folder:
        matrix = Path(folder) / "query.pssm"
        _run(
            "psiblast",
            database,
            *("-num_iterations", ITERATIONS, "-evalue", E_VALUE, "-inclusion_ethresh", E_VALUE),
            *("-out_ascii_pssm", matrix, "-save_pssm_after_last_round"),
            *("-outfmt", 6, "-num_threads", threads),
            query=f">query\n{letters}\n",
        )
        if matrix.exists() and matrix.stat().st_size:
            return read_profile(matrix).scores
    warnings.warn(
        f"PSI-BLAST found no homologue of {record.id}, so its profile is BLOSUM62's",
        DihedraWarning,
        stacklevel=2,
    )
    return blosum62(record.sequence)


def _run(program: str, database: StrPath, *arguments: object, query: str = "") -> None:
    if not shutil.which(program):
        raise DihedraError(f"searching a database needs NCBI BLAST+, but {program} is not on PATH")
    # BLAST takes a name with spaces for several databases, unless it is in quotes.
    command = [program, "-db", f'"{database}"', *map(str, arguments)]
    result = subprocess.run(command, input=query, capture_output=True, text=True, errors="replace")
    if result.returncode:
        reason = " ".join(result.stderr.split()) or f"exit status {result.returncode}"
        raise DihedraError(
            f"cannot search {database}, which must be the name given to "
            f"`makeblastdb -dbtype prot -out`: {reason}"
        )
