import bz2
import gzip
import io
import tarfile
import warnings
import zipfile

import gemmi
import numpy as np
import pytest
from Bio.PDB import MMCIFParser, PDBParser, PPBuilder
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from structures import NATIVE, atom_lines, native_backbone
from support import UBIQUITIN

from dihedra import DihedraError
from dihedra.geometry import backbone_angles
from dihedra.readers import models
from dihedra.readers.sequences import Sequences
from dihedra.readers.structures import parse, protein_chains

CLEAN = atom_lines()
GLUTAMATE = atom_lines(native_backbone() + 40, "E", [201]).replace("ATOM  ", "HETATM")
CALCIUM = "HETATM  999 CA    CA A 202      10.000  10.000  10.000  1.00  0.00          CA\n"


def read(*paths):
    """Each model's name, with its traces or its error."""
    return dict(models.map_models(lambda model: [c.trace for c in model.chains], paths, workers=1))


@pytest.fixture
def chains_of(tmp_path):
    def run(content):
        (path := tmp_path / "model").write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        (result,) = read(path).values()
        if isinstance(result, DihedraError):
            raise result
        return result

    return run


def each_line(change, text=CLEAN):
    return "".join(change(line) + "\n" for line in text.splitlines())


def as_cif(text):
    structure = gemmi.read_pdb_string(text)
    structure.setup_entities()
    return structure.make_mmcif_document().as_string()


def as_models(*texts):
    return "".join(f"MODEL        1\n{text}ENDMDL\n" for text in texts)


SAME_AS_CLEAN = {
    "the wwPDB's file": NATIVE.read_text(),
    "mmCIF": "# made today\n" + as_cif(CLEAN),
    "CRLF and a byte-order mark": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "Latin-1 remark": b"REMARK 1.8 \xc5\n" + CLEAN.encode(),
    "no-break spaces": CLEAN.replace(" ", "\xa0"),
    "UTF-8 in a field": CLEAN.replace("  1.00", "\u00c5 1.00"),
    "no final newline": CLEAN + "END",
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "nothing after z": each_line(lambda line: line[:54]),
    "text after column 70": each_line(lambda line: line[:70] + "T0922D1s359m4"),
    "no chain name": each_line(lambda line: line[:21] + " " + line[22:]),
    "left-justified names": each_line(lambda line: f"{line[:12]}{line[13:16]} {line[16:66]}"),
    "force-field names": CLEAN.replace("HIS", "HSE").replace("LYS", "LYN"),
    "four-letter names": CLEAN.replace("HIS A", "HISEA").replace("MET A", "NMETA"),
    "selenomethionine": each_line(
        lambda line: "HETATM" + line[6:].replace("MET", "MSE") if "MET" in line else line
    ),
    "MODRES": "MODRES 1UBI XYZ A   59  TYR\n" + CLEAN.replace("TYR", "XYZ"),
    "ligands": CLEAN + GLUTAMATE + CALCIUM,
    "TER within the chain": atom_lines(keep=slice(30)) + "TER\n" + atom_lines(keep=slice(30, 76)),
    "TER, and no chain name": atom_lines(chain="", keep=slice(30))
    + "TER\n"
    + atom_lines(chain="", keep=slice(30, 76)),
    "second conformation": each_line(lambda line: f"{line[:16]}A{line[17:]}")
    + each_line(lambda line: f"{line[:16]}B{line[17:]}", atom_lines(native_backbone() + 1)),
}


@pytest.mark.parametrize("content", SAME_AS_CLEAN.values(), ids=SAME_AS_CLEAN)
def test_reads_as_the_clean_file(chains_of, content):
    (trace,) = chains_of(content)
    assert trace.sequence == UBIQUITIN
    assert_array_equal(trace.numbers, range(1, 77))
    assert_allclose(trace.backbone, native_backbone(), atol=1e-4)


UNNAMED, MOVED = atom_lines(chain=""), atom_lines(native_backbone() + 40, chain="")
REFUSED = {
    "empty": ("", "no atoms"),
    "FASTA": (f">a\n{UBIQUITIN}\n", "no atoms"),
    "UTF-16": (CLEAN.encode("utf-16"), "UTF-16"),
    "cut mid-line": (CLEAN[: len(CLEAN) // 2 + 40], "columns 31 to 54"),
    "cut gzip": (gzip.compress(CLEAN.encode())[:-200], "cut short"),
    "cut mmCIF": (as_cif(CLEAN)[:-25], "cut short"),
    "collapsed spaces": (each_line(lambda line: " ".join(line.split())), "too short"),
    "overflow": (CLEAN[:30] + "*" * 8 + CLEAN[38:], "columns 31 to 54"),
    "ligands alone": (GLUTAMATE + CALCIUM, "no protein"),
    "chains run together": (UNNAMED + MOVED, "comes twice"),
}


@pytest.mark.parametrize(("content", "cause"), REFUSED.values(), ids=REFUSED)
def test_refusals_name_the_cause(chains_of, content, cause):
    with pytest.raises(DihedraError, match=cause):
        chains_of(content)


def test_unnamed_chains_are_told_apart_by_ter_or_segment(chains_of):
    segments = [each_line(lambda x, s=s: x[:72] + s, t) for s, t in (("A", UNNAMED), ("B", MOVED))]
    straight_on = atom_lines(native_backbone() + 40, numbers=range(77, 153), chain="")
    for text in f"{UNNAMED}TER\n{MOVED}", f"{UNNAMED}TER\n{straight_on}", "".join(segments):
        assert [trace.sequence for trace in chains_of(text)] == [UBIQUITIN] * 2


def test_a_model_past_the_limit_is_refused(chains_of, monkeypatch):
    monkeypatch.setattr(models, "MAX_CHARACTERS", 1000)
    with pytest.raises(DihedraError, match="over the limit"):
        chains_of(CLEAN)


@pytest.mark.parametrize("block", [100, 1 << 18])
def test_models_of_one_file_are_numbered_in_order(tmp_path, monkeypatch, block):
    monkeypatch.setattr(models, "BLOCK", block)
    texts = [atom_lines(native_backbone() + shift) for shift in range(3)]
    numbered = "".join(f"MODEL {n:8}\n{text}ENDMDL\n" for n, text in enumerate(texts, 1))
    forms = {"a.pdb": as_models(*texts), "b.pdb": "END\n".join(texts), "c.cif": as_cif(numbered)}
    for name, text in forms.items():
        (tmp_path / name).write_text(text)
        found = read(tmp_path / name)
        assert list(found) == [f"{tmp_path / name}#{number}" for number in (1, 2, 3)]
        for shift, (trace,) in enumerate(found.values()):
            assert_allclose(trace.backbone, native_backbone() + shift, atol=1e-4)


def test_folders_and_archives_give_their_structures_and_name_the_broken(tmp_path):
    members = {
        "a.pdb": CLEAN.encode(),
        "deep/b.cif.gz": gzip.compress(as_cif(CLEAN).encode()),
        "server_TS1": CLEAN.encode(),
        "empty.pdb": b"",
        "notes.txt": b"hello",
        "._a.pdb": b"\0\5",
    }
    with (
        tarfile.open(tmp_path / "x.tgz", "w:gz") as tar,
        zipfile.ZipFile(tmp_path / "x.zip", "w") as z,
    ):
        for name, content in members.items():
            (tmp_path / "x" / name).parent.mkdir(exist_ok=True, parents=True)
            (tmp_path / "x" / name).write_bytes(content)
            tar.add(tmp_path / "x" / name, name)
            z.writestr(name, content)
    for source in tmp_path / "x", tmp_path / "x.tgz", tmp_path / "x.zip":
        found = {n.removeprefix(f"{source}/"): isinstance(r, list) for n, r in read(source).items()}
        assert found == {
            "a.pdb": True,
            "deep/b.cif.gz": True,
            "server_TS1": True,
            "empty.pdb": False,
        }
    (tmp_path / "x.zip").write_bytes(b"PK")
    assert "damaged" in str(read(tmp_path / "x.zip")[str(tmp_path / "x.zip")])


@given(
    st.lists(st.tuples(st.integers(0, 3000), st.characters(codec="utf-8")), max_size=20),
    st.booleans(),
)
def test_a_mangled_file_is_read_or_refused(changes, cif):
    text = atom_lines(keep=slice(10))
    letters = list(as_cif(text) if cif else text)
    for at, letter in changes:
        letters[at % len(letters)] = letter
    try:
        chains = protein_chains(parse("".join(letters)))
    except DihedraError:
        return
    assert all(len(c.trace) == len(c.trace.backbone) == len(c.residues) for c in chains)


def test_predict_gets_the_deposited_sequence_with_the_files_numbers(tmp_path):
    seqres = "".join(line for line in io.StringIO(NATIVE.read_text()) if line.startswith("SEQRES"))
    keep = np.r_[2:74, 75]  # one of the two last glycines is missing
    (path := tmp_path / "my model.pdb").write_text(
        seqres + atom_lines(numbers=range(-5, 71), keep=keep)
    )
    with Sequences([path]) as sequences:
        assert [record[:2] for record in sequences] == [("my_model_A", UBIQUITIN)]
        numbers = sequences.numbering["my_model_A"]["number"].tolist()
    assert numbers == ["", "", *map(str, range(-3, 69)), "", "70"]


AWKWARD = {
    "af2_T1160.pdb": {"A": 48},
    "altloc_1ejg.pdb": {"A": 46},
    "boltz1_6BJ9.cif": {"A": 393, "B": 393},
    "ca_only_1ubi.pdb": {"A": 76},
    "capped_maestro.pdb": {"": 14},
    "casp_T0865_server20_TS1": {"": 75},
    "casp_native_gaps_T0980s1-D1.pdb": {"": 104},
    "casp_text_after_column_70.pdb": {"": 74},
    "charmm_adk_open.pdb": {"": 214},
    "cns_confold2.pdb": {"A": 118},
    "esmfold_T1160.pdb": {"": 48},
    "fusion_gaps_6WQA.cif": {"A": 391},
    "icodes_1GBT.cif": {"A": 223},
    "icodes_1osm.pdb.gz": {"A": 185},
    "mse_1A8O.cif": {"A": 70},
    "mse_1A8O.pdb": {"A": 70},
    "nmr_dna_1LCD.pdb": {"A": 51},
    "nmr_modified_2n0n.pdb": {"A": 11},
    "quark_3models.pdb": {"A": 59},
    "rosetta_scores_1aaj.pdb": {"A": 104},
}


def biopython_angles(path):
    """Phi and psi by chain, number and insertion code, from the first conformation."""
    with gzip.open(path, "rt") if path.suffix == ".gz" else path.open() as file:
        lines = list(file)
    parser = MMCIFParser()
    if path.suffix != ".cif":
        parser = PDBParser()
        lines = [x[:54] + "  1.00  0.00\n" if x.startswith(("ATOM", "HET")) else x for x in lines]
        lines = [x for x in lines if not (x.startswith("ATOM") and x[16] not in " A")]
    with warnings.catch_warnings(action="ignore"):
        model = parser.get_structure("", io.StringIO("".join(lines)))[0]
    for atom in (a for residue in model.get_residues() for a in residue if a.is_disordered()):
        atom.disordered_select(atom.disordered_get_id_list()[0])
    return {
        (residue.parent.id.strip(), *residue.id[1:]): np.degrees(np.array(pair, float))
        for peptide in PPBuilder(radius=2).build_peptides(model, aa_only=False)
        for residue, pair in zip(peptide, peptide.get_phi_psi_list(), strict=True)
    }


@pytest.mark.filterwarnings("ignore:Assuming residue")
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_files_give_the_right_chains_and_angles(shared, name):
    path = shared / "awkward" / name
    traces = next(iter(read(path).values()))
    assert {trace.chain: len(trace) for trace in traces} == AWKWARD[name]
    if name.startswith("ca_only"):
        ours, whole = (backbone_angles(x) for x in (traces[0].backbone, native_backbone()))
        assert_allclose(ours["tau"], whole["tau"], atol=1e-2)
        return
    theirs = biopython_angles(path)
    for trace in traces:
        angles = backbone_angles(trace.backbone)
        keys = zip(trace.numbers, trace.insertion_codes, strict=True)
        expected = np.array([theirs[trace.chain, *key] for key in keys])
        # Biopython takes a cap for a neighbour, so the ends are left out.
        ours = np.column_stack([angles["phi"], angles["psi"]])
        assert_allclose(ours[1:-1], expected[1:-1], atol=0.02)


def test_rna_is_refused_by_name(shared):
    with pytest.raises(DihedraError, match=r"rna_only_4p5j\.pdb: no protein"):
        Sequences([shared / "awkward" / "rna_only_4p5j.pdb"])
