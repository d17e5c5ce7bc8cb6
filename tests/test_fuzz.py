"""Whatever a file holds, a reader gives a sound result or a one-line error."""

import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up import made_up

import dihedra
from dihedra.readers.ids import read_ids
from dihedra.readers.labels import read_labels
from dihedra.readers.regions import read_regions
from dihedra.readers.sequences import Sequences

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


def results(path):
    for p in dihedra.load(path):
        assert {len(values) for values in p.columns.values()} <= {len(p)}


FASTA = b">a one\nMKVL\nAW\n>b\nmk-x*\n"
SAMPLES = {
    "a.fasta": (sequences, FASTA),
    "a.fasta.gz": (sequences, gzip.compress(FASTA, mtime=0)),
    "labels.fasta": (labels, b">a\nMKVL\n01-1\n>b\nMK\n00\n"),
    "a.jsonl": (labels, json.dumps({"id": "a", "sequence": "MK", "scores": [1, None]}).encode()),
    "regions.csv": (regions, b'id,start,end,name\na,1,20,"x, y"\nb,3,4,z\n'),
    "a.gff3": (regions, b"##gff-version 3\na\t.\tregion\t1\t20\t.\t.\t.\tName=x%2C;ID=1\n"),
    "ids.txt": (ids, b"id\tlength\nsp|P1|A\t20\nb\t3\n"),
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

    @settings(max_examples=3 * settings.default.max_examples)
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
