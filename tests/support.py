"""Made-up proteins, whose structure and disorder follow from their letters by simple rules."""

import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from dihedra.residues import AMINO_ACIDS

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared" / "data"
EXAMPLES = ROOT / "examples" / "proteins.fasta"
UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"

HELIX_FORMERS, BURIED, DISORDERING = "AELMQKRH", "AVILMFWC", "PESKQG"


def random_sequence(length, seed=0):
    return "".join(np.random.default_rng(seed).choice(list(AMINO_ACIDS), length))


def among(sequence, letters):
    return np.isin(list(sequence), list(letters))


def build_backbone(phi, psi):
    """N, CA, C and O, with ideal bonds. The first phi and the last psi have no effect."""

    def place(a, b, c, bond, angle, torsion):
        along = (c - b) / np.linalg.norm(c - b)
        down = (b - a) - np.dot(b - a, along) * along
        down /= np.linalg.norm(down)
        angle, torsion = np.radians([angle, torsion])
        sideways = -np.cos(torsion) * down + np.sin(torsion) * np.cross(down, along)
        return c + bond * (np.sin(angle) * sideways - np.cos(angle) * along)

    n, ca, c = np.array([[0, 0, 0], [1.46, 0, 0], [2.01, 1.42, 0]])
    residues = []
    for own_psi, next_phi in zip(psi, [*phi[1:], 0], strict=True):
        residues.append([n, ca, c, place(n, ca, c, 1.23, 120.5, own_psi + 180)])
        n = place(n, ca, c, 1.33, 116.2, own_psi)
        ca = place(ca, c, n, 1.46, 121.7, 180)
        c = place(c, n, ca, 1.52, 111.2, next_phi)
    return np.array(residues)


def chain_row(seed, split="train"):
    rng = np.random.default_rng(seed)
    sequence = random_sequence(40 + seed % 7 * 6, seed)
    helix = among(sequence, HELIX_FORMERS)
    phi = np.where(helix, -62, -122) + rng.normal(0, 3, len(sequence))
    psi = np.where(helix, -42, 132) + rng.normal(0, 3, len(sequence))
    return {
        "id": f"chain{seed}",
        "split": split,
        "set": "made-up" if split == "test" else "",
        "cluster": f"cluster{seed}",
        "sequence": sequence,
        "complete": False,
        "backbone": build_backbone(phi, psi).ravel(),
        "dssp": "".join(np.where(helix, "H", "E")),
        "asa": np.where(among(sequence, BURIED), 10.0, 90.0),
        "asa_context": "chain",
        "profile": (np.array(list(sequence))[:, None] == sorted(AMINO_ACIDS)).ravel() * 1.0,
    }


def caid_reference(sequences):
    labels = ("".join(np.where(among(text, DISORDERING), "1", "0")) for text in sequences)
    records = enumerate(zip(sequences, labels, strict=True))
    return "".join(f">p{index}\n{text}\n{marks}\n" for index, (text, marks) in records)


def write_training_files(folder):
    files = SimpleNamespace(
        chains=folder / "chains.parquet",
        labels=folder / "labels.fasta",
        test_labels=folder / "unseen.fasta",
        scores=folder / "scores.jsonl",
        unlabelled=folder / "unlabelled.fasta",
    )
    splits = ["train"] * 60 + ["valid"] * 5 + ["test"] * 8
    rows = [chain_row(seed, split) for seed, split in enumerate(splits)]
    pq.write_table(pa.Table.from_pylist(rows), files.chains)
    sequences = [random_sequence(60, seed) for seed in range(100, 150)]
    files.labels.write_text(caid_reference(sequences[:40]))
    files.test_labels.write_text(caid_reference(sequences[40:]))
    scores = ({"id": "p", "sequence": text, "scores": [None, *range(59)]} for text in sequences[:5])
    files.scores.write_text("".join(json.dumps(row) + "\n" for row in scores))
    files.unlabelled.write_text("".join(f">u\n{random_sequence(61, n)}\n" for n in range(200, 260)))
    return files
