"""Whatever a file holds, a reader gives a sound result or a one-line error.

Set FUZZ_EXAMPLES for a longer search.
"""

import gzip
import json
import os

import gemmi
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up import made_up
from profile_samples import hhm_text, pssm_text
from support import ROOT

import dihedra
from dihedra.readers.ids import read_ids
from dihedra.readers.labels import read_labels
from dihedra.readers.profiles import read_profile
from dihedra.readers.regions import read_regions
from dihedra.readers.sequences import Sequences

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "80"))
TOKENS = [
    *(bytes([code]) for code in b'\0\t\n\r ">#%*,-.019;=X[{\xff'),
    *(text.encode() for text in ("\ufeff", "\u2028", "\x85", "é", "²", "ß", "1e999", "null")),
    b"9" * 5000,
]


def sequences(path):
    with Sequences([path]) as records:
        for name, sequence, *_ in records:
            assert name.split() == [name]
            assert sequence.isascii()
            assert sequence.isupper()


def labels(path):
    for _, sequence, values in read_labels(path):
        assert values.shape == (len(sequence),)


def regions(path):
    for name, spans in read_regions(path).by_id.items():
        assert name
        assert all(1 <= start <= end for start, end, _ in spans)


def ids(path):
    assert all(read_ids(path))


def profile(path):
    sequence, scores = read_profile(path)
    assert scores.shape == (len(sequence), 20)
    assert np.isfinite(scores).all()


def structure(path):
    for chain in dihedra.measure(path, all_models=True):
        dihedra.save(chain, path.with_suffix(".tsv"))
    sequences(path)


def results(path):
    for p in dihedra.load(path):
        assert {len(values) for values in p.columns.values()} <= {len(p)}


FASTA = b">a one\nMKVL\nAW\n>b\nmk-x*\n"
PDB = "".join(
    line
    for line in (ROOT / "examples" / "1ubi.pdb").read_text().splitlines(keepends=True)
    if line.startswith("ATOM") and int(line[22:26]) <= 3
)
CIF = gemmi.read_pdb_string(PDB).make_mmcif_document().as_string()
SAMPLES = {
    "a.fasta": (sequences, FASTA),
    "a.fasta.gz": (sequences, gzip.compress(FASTA, mtime=0)),
    "labels.fasta": (labels, b">a\nMKVL\n01-1\n>b\nMK\n00\n"),
    "a.jsonl": (labels, json.dumps({"id": "a", "sequence": "MK", "scores": [1, None]}).encode()),
    "regions.csv": (regions, b'id,start,end,name\na,1,20,"x, y"\nb,3,4,z\n'),
    "a.gff3": (regions, b"##gff-version 3\na\t.\tregion\t1\t20\t.\t.\t.\tName=x%2C;ID=1\n"),
    "ids.txt": (ids, b"id\tlength\nsp|P1|A\t20\nb\t3\n"),
    "a.pssm": (profile, pssm_text("MKW").encode()),
    "a.hhm": (profile, hhm_text("MKW", np.eye(20)[:3]).encode()),
    "a.a3m": (profile, b">query\nMKW\n>other\nMRa-\n"),
    "a.pdb": (structure, PDB.encode()),
    "a.cif": (structure, CIF.encode()),
    "a.parquet": (results, None),
}
EDITS = st.tuples(
    st.floats(0, 1), st.integers(0, 4), st.sampled_from([b"", *TOKENS]) | st.binary(max_size=4)
)


@pytest.mark.filterwarnings("ignore::dihedra.DihedraWarning")
@pytest.mark.parametrize("name", SAMPLES)
def test_damaged_files(name, tmp_path):
    read, sample = SAMPLES[name]
    path = tmp_path / name
    if sample is None:
        dihedra.save([made_up("a", 3), made_up("b", 2)], path, columns="ss3,rsa,theta_grid")
    else:
        path.write_bytes(sample)
    original = path.read_bytes()
    read(path)

    @settings(max_examples=EXAMPLES)
    @given(st.lists(EDITS, min_size=1, max_size=4))
    def attempt(edits):
        content = bytearray(original)
        for place, removed, added in edits:
            start = int(place * len(content))
            # A binary file that changes length is refused at once, which would test little.
            content[start : start + (removed if sample else len(added))] = added
        path.write_bytes(content)
        message = ""
        try:
            read(path)
        except dihedra.DihedraError as error:
            message = str(error)
        assert "\n" not in message

    attempt()
