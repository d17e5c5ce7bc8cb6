"""Choose the proteins that validate the disorder outputs, and write them with all their relatives.

python holdout.py CHAINS.parquet LABEL_FILE... > holdout.fasta
"""

import hashlib
import sys
from pathlib import Path

from mmseqs import fasta, search

from dihedra.readers.chains import read_chains
from dihedra.readers.labels import read_labels

# DisProt is small and matters most, so it gives a larger share than the PDB's sets do.
SHARE_DRAWN = {"disprot.fasta.gz": 0.11, "pdb_missing.fasta.gz": 0.01}
LARGEST_FAMILY = 12
IDENTITY, SENSITIVITY = 0.3, 6


def drawn(sequence: str, share: float) -> bool:
    return int.from_bytes(hashlib.sha256(sequence.encode()).digest()[:4]) < share * 256**4


def main(chains: str, *label_files: str) -> None:
    files = {Path(path).name: {item.sequence for item in read_labels(path)} for path in label_files}
    everything = {chain.sequence for chain in read_chains(chains) if chain.split == "train"}
    everything = everything.union(*files.values())
    seeds = sorted(
        sequence
        for name, share in SHARE_DRAWN.items()
        for sequence in files[name]
        if drawn(sequence, share)
    )
    families = {seed: {seed} for seed in seeds}
    relatives: dict[str, set[str]] = {}
    # Relatives of relatives join too, until a family is closed or too large to give up.
    while unsearched := sorted(set().union(*families.values()) - relatives.keys()):
        relatives |= {sequence: {sequence} for sequence in unsearched}
        for query, relative in search(unsearched, sorted(everything), IDENTITY, SENSITIVITY):
            relatives[query].add(relative)
        grown = {
            seed: family.union(*(relatives[member] for member in family))
            for seed, family in families.items()
        }
        families = {seed: family for seed, family in grown.items() if len(family) <= LARGEST_FAMILY}
    print(fasta(sorted(set().union(*families.values()))), end="")


if __name__ == "__main__":
    main(*sys.argv[1:])
