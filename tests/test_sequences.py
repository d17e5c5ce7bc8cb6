import bz2
import gzip
import io
import lzma
import warnings
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import UBIQUITIN

from dihedra import DihedraError, DihedraWarning
from dihedra.readers.sequences import Sequences, read_sequence

CLEAN = ">a first\nMKVLAAGIVW\nLLE\n>b\nMSTNPKPQRK\n"
RECORDS = [("a", "MKVLAAGIVWLLE"), ("b", "MSTNPKPQRK")]
DNA = "ATGGCCATTGTAATGGGCCGCTGAAAGGGTGCCCGATAGATGGCCATTGTAATGGGCCGC"


def word_file():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("word/document.xml", CLEAN)
    return buffer.getvalue()


@pytest.fixture
def read(tmp_path):
    def run(content):
        path = tmp_path / "my input.fasta"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        with Sequences([path]) as sequences:
            records = [(record.id, record.sequence) for record in sequences]
            assert sequences.residues == sum(len(sequence) for _, sequence in records)
            return records

    return run


SAME_AS_CLEAN = {
    "clean": CLEAN,
    "lower case": CLEAN.lower(),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "byte-order marks": CLEAN.replace(">", "\ufeff>"),
    "blank lines": "\n" + CLEAN.replace("\n", "\n \n"),
    "unwrapped": CLEAN.replace("W\n", "W"),
    "no final newline": CLEAN.rstrip(),
    "comments": "; made today\n" + CLEAN.replace("first\n", "first\n;a note\n"),
    "numbers and spaces": ">a\n  1 mkvla agivw 10\n 11\tLLE\n>b\nMSTNP\u00a0KPQRK",
    "indented": "  > a\n  MKVLAAGIVWLLE\n  >b\n  MSTNPKPQRK",
    "final stop": CLEAN.replace("LLE", "LLE*"),
    "Latin-1 description": CLEAN.replace("first", "caf\xe9").encode("latin-1"),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("content", SAME_AS_CLEAN.values(), ids=SAME_AS_CLEAN)
def test_reads_as_the_clean_file(read, content):
    assert read(content) == RECORDS


def test_a_bare_sequence_is_named_after_its_file(read):
    assert read(f"{UBIQUITIN[:60]}\n{UBIQUITIN[60:]}") == [("my_input", UBIQUITIN)]
    assert read_sequence(UBIQUITIN.lower())[:2] == ("sequence", UBIQUITIN)


@pytest.mark.parametrize("name", ["sp|P04637|P53_HUMAN", "../é:\"x',<script>", "=1+1"])
def test_the_id_is_the_first_word_as_typed(read, name):
    assert read(f">{name} Cellular tumor antigen, p53\nMEEP") == [(name, "MEEP")]


@pytest.mark.parametrize(
    ("content", "records", "message"),
    [
        (">a\nMXBZJUO*K*\n>b\nXM", [("a", "MXBZJUOXK"), ("b", "XM")], "U read as C.*: a, b$"),
        (">a\n--MK.V-\n>b\nM-K*-", [("a", "MKV"), ("b", "MK")], "gaps.*: a, b$"),
        (">a\n>b\nMK\n>c\n*", [("b", "MK")], "no residues: a, c$"),
        (">a\nM\n>a\nK\n>a_2\nV", [("a", "M"), ("a_3", "K"), ("a_2", "V")], "suffix: a$"),
    ],
)
def test_changes_get_one_warning(read, content, records, message):
    with pytest.warns(DihedraWarning, match=message) as caught:
        assert read(content) == records
    assert len(caught) == 1


REFUSED = {
    "DNA": (f">gene\n{DNA}", "DNA or RNA"),
    "RNA": (DNA.replace("T", "U").lower(), "DNA or RNA"),
    "primer": (f">primer\n{DNA[:18]}", "DNA or RNA"),
    "DNA among proteins": (f">a\n{UBIQUITIN * 20}\n>gene\n{DNA}NNNNNNNNNN", "gene is DNA"),
    "empty": ("", "empty"),
    "only headers": (">a\n>b\n", "empty"),
    "binary": (bytes(range(256)), "binary"),
    "Word": (word_file(), "Word"),
    "UTF-16": (CLEAN.encode("utf-16"), "UTF-16"),
    "RTF": (r"{\rtf1\ansi >a\par MKV}", "line 1: '{'"),
    "Latin-1 id": (">caf\xe9\nMKV".encode("latin-1"), "not UTF-8"),
    "cut gzip": (gzip.compress(CLEAN.encode())[:-12], "cut short"),
    "too long": (">huge\n" + "MKVLE\n" * 20_001, "huge is over the limit of 100,000"),
    "files run together": (">a\nMKV>b\nMKV", "line 2: '>'"),
    "text before the header": ("My proteins\n" + CLEAN, "before the first"),
    "name without >": (f"ubiquitin\n{UBIQUITIN}", "no header"),
    "list of peptides": ("MKVLA\nMKV\nMSTNPKP", "several sequences"),
    "three-letter codes": (">a\nMet Gln Ile Phe", "one-letter"),
}


@pytest.mark.parametrize(("content", "cause"), REFUSED.values(), ids=REFUSED)
def test_refusals_name_the_file_and_the_cause(read, content, cause):
    with pytest.raises(DihedraError, match=f"my input.fasta.*{cause}"):
        read(content)


@pytest.mark.parametrize(
    "sequence", ["A", "GATT", "A" * 80, "GAGAGTGAGAGS" * 9, "MKVLE" * 20_000, "MET"]
)
def test_odd_proteins_are_not_refused(read, sequence):
    assert read(f">a\n{sequence}*") == [("a", sequence)]


@pytest.mark.parametrize(("text", "cause"), [(CLEAN, "has 2"), ("proteins.fasta", "names a file")])
def test_typed_text_must_be_one_sequence(text, cause):
    with pytest.raises(DihedraError, match=cause):
        read_sequence(text)


@given(st.lists(st.sampled_from([*">>\n\n\nMKVax*-. 1;\r\t\x00é\u2028", ">a\n"])).map("".join))
def test_any_text_is_refused_or_gives_clean_records_with_unique_ids(text):
    try:
        with warnings.catch_warnings(action="ignore"), Sequences(typed=[text]) as sequences:
            records = [(record.id, record.sequence) for record in sequences]
    except DihedraError:
        return
    assert len({name for name, _ in records}) == len(records) > 0
    assert all(sequence.isalpha() and sequence.isupper() for _, sequence in records)
