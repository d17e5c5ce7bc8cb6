"""Each format, read back by a reader that is not ours wherever there is one."""

import json
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import gffutils
import numpy as np
import pandas as pd
import pytest
from made_up import AWKWARD_IDS, made_up, measured
from numpy.testing import assert_allclose, assert_array_equal
from support import build_backbone

import dihedra
from dihedra.readers.regions import read_regions

P = made_up()
AWKWARD = [made_up(name, 60, seed) for seed, name in enumerate(AWKWARD_IDS)]


@pytest.fixture
def saved(tmp_path):
    def save(name, predictions=P, **options):
        dihedra.save(predictions, tmp_path / name, **options)
        return tmp_path / name

    return save


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def test_json_lines(saved):
    path = saved("a.jsonl", AWKWARD)
    first = json.loads(path.read_text().splitlines()[0], parse_constant=pytest.fail)
    assert (first["model"], first["model_version"], first["format_version"]) == (
        "made-up",
        "0123",
        1,
    )
    assert first["phi"][0] is None
    frame = pd.read_json(path, lines=True)
    assert list(frame.id) == AWKWARD_IDS
    assert frame.ss8[1] == AWKWARD[1].ss8.tolist()
    assert_allclose(frame.psee[1], AWKWARD[1].psee, atol=5.1e-4)
    assert_allclose(frame.tau_grid[1], AWKWARD[1].tau_grid, atol=1e-6)


@pytest.mark.parametrize(
    ("columns", "score", "called"), [(None, "disorder", 20), ("binding", "binding", 15)]
)
def test_caid(saved, columns, score, called):
    path = saved("a.caid", columns=columns)
    assert re.fullmatch(r">protein\n(\d+\t[A-Z]\t\d\.\d{3}\t[01]\n){60}", path.read_text())
    table = pd.read_table(path, skiprows=1, header=None)
    assert_allclose(table[2], P[score], atol=5.1e-4)
    assert list(table[3]) == [1] * called + [0] * (60 - called)


def test_psipred_has_coil_helix_strand_in_fixed_columns(saved):
    path = saved("a.ss2")
    assert re.match(r"# PSIPRED VFORMAT \(.*made-up 0123\)\n\n   1 ", path.read_text())
    table = pd.read_fwf(path, widths=[4, 2, 2, 8, 7, 7], skiprows=2, header=None)
    assert "".join(table[1]) == P.sequence
    assert_array_equal(table[2], P.ss3)
    assert_allclose(table[[3, 4, 5]].T, [P.p_coil, P.p_helix, P.p_strand], atol=5.1e-4)


def test_spider_has_a_number_in_every_cell(saved):
    table = pd.read_table(saved("a.spd3", replace(P, sequence="X" + P.sequence[1:])))
    assert not table.isna().any(axis=None)
    assert_allclose(table["ASA"][1:], P.asa[1:], atol=0.051)
    assert_allclose(
        table.iloc[2:-1, 4:8].T, np.array([P.phi, P.psi, P.theta, P.tau])[:, 2:-1], atol=0.051
    )
    assert_allclose(
        table[["P(C)", "P(E)", "P(H)"]].T, [P.p_coil, P.p_strand, P.p_helix], atol=5.1e-4
    )
    for suffix, atom in ("hsa2", "alpha"), ("hsb2", "beta"):
        expected = [P[f"contacts_{atom}"], P[f"hse_{atom}_up"], P[f"hse_{atom}_down"]]
        assert_allclose(pd.read_table(saved(f"a.{suffix}")).iloc[:, 2:].T, expected, atol=0.051)


@pytest.mark.parametrize("suffix", ["spd3", "hsa2", "hsb2"])
def test_spider_looks_like_spiders_own(saved, shared, suffix):
    def layout(path):
        header, row, *_ = path.read_text().splitlines()
        return header, [len(cell.partition(".")[2]) for cell in row.split("\t")]

    assert layout(saved(f"a.{suffix}")) == layout(shared / f"profiles/samples/1a1xA.{suffix}")


def test_gff3(saved):
    path = saved("a.gff3", AWKWARD)
    features = list(gffutils.DataIterator(str(path)))
    expected = [(p.id, region) for p in AWKWARD for region in p.regions()]
    assert len(features) == 10
    for feature, (name, region) in zip(features, expected, strict=True):
        assert (unquote(feature.seqid), feature.start, feature.end) == (
            name,
            region.start,
            region.end,
        )
        assert float(feature.score) == pytest.approx(region.mean_score, abs=5.1e-4)
        assert float(feature["mean_psee"][0]) == pytest.approx(region.mean_psee, abs=5.1e-4)


def test_genometools_finds_gff3_valid(saved):
    check = [program("gt"), "gff3validator", "-typecheck", "so", saved("a.gff3", AWKWARD)]
    assert subprocess.run(check).returncode == 0


@pytest.mark.parametrize("name", ["a.gff3", "a.tsv", "a.csv"])
def test_our_regions_can_be_given_back(saved, name):
    path = saved(name, AWKWARD, format=None if name == "a.gff3" else "regions")
    read = {key: [span[:2] for span in spans] for key, spans in read_regions(path).by_id.items()}
    assert read == {p.id: [(r.start, r.end) for r in p.regions()] for p in AWKWARD}


def test_the_summary(saved):
    (row,) = pd.read_csv(saved("a.csv", format="summary")).to_dict("records")
    expected = {
        "id": "protein",
        "length": 60,
        "disordered_fraction": 1 / 3,
        "mean_disorder": P.disorder.mean(),
        "disordered_regions": 1,
        "longest_disordered": 20,
        "binding_regions": 1,
        "helix_fraction": np.mean(P.ss3 == "H"),
        "strand_fraction": np.mean(P.ss3 == "E"),
        "mean_rsa": P.rsa.mean(),
        "mean_psee": P.psee.mean(),
    }
    assert row == pytest.approx(expected, abs=5.1e-4)


JALVIEW = "/usr/share/java/jalview.jar"
JALVIEW_READER = """
import jalview.datamodel.*;
import jalview.io.*;
public class Read {
  public static void main(String[] a) {
    Alignment alignment = new Alignment(new SequenceI[] {new Sequence("protein", a[1])});
    new AnnotationFile().readAnnotationFile(alignment, a[0], DataSourceType.FILE);
    for (AlignmentAnnotation row : alignment.getAlignmentAnnotation()) {
      System.out.print("row " + row.label + " " + row.sequenceRef.getName());
      for (Annotation cell : row.annotations)
        System.out.print(" " + (cell == null ? "nan"
          : row.hasIcons ? "=" + cell.secondaryStructure : "" + cell.value));
      System.out.println();
    }
  }
}
"""


def test_jalview_reads_the_annotations(saved, tmp_path):
    if not Path(JALVIEW).exists():
        pytest.skip("Debian's jalview is not installed")
    program("javac")
    (tmp_path / "Read.java").write_text(JALVIEW_READER)
    path = saved("a.jva", columns="ss3,psee,phi,binding")
    java = [program("java"), "-XX:TieredStopAtLevel=1", "-cp", JALVIEW]
    result = subprocess.run(
        [*java, tmp_path / "Read.java", path, P.sequence], capture_output=True, text=True
    )
    lines = [line.split() for line in result.stdout.splitlines() if line.startswith("row ")]
    rows = {name: cells for _, name, protein, *cells in lines if protein == "protein"}
    assert list(rows) == ["ss3", "psee", "phi", "binding"], result.stderr
    assert [cell[1] if cell in ("=H", "=E") else "C" for cell in rows["ss3"]] == P.ss3.tolist()
    assert_allclose(np.array(rows["psee"], float), P.psee, atol=5.1e-4)
    assert_allclose(np.array(rows["phi"], float), P.phi, atol=0.051)


def test_chimerax_attributes_follow_a_structures_numbering(saved):
    assert saved("a.defattr", measured()).read_text().splitlines()[1:] == [
        "attribute: dihedra_rsa",
        "recipient: residues",
        "\t/B:-1\t0.250",
        "\t/B:52\t0.500",
        "\t/B:52A\t1.000",
    ]
    assert f"\t/A:12\t{P.rsa[11]:.3f}\n" in saved("b.defattr").read_text()


def test_a_measured_structure_keeps_its_text_in_every_table(saved):
    p = measured()
    p = replace(p, columns={**p.columns, "chain": np.array(["=é,nan"] * 4)})
    table = pd.read_csv(saved("a.csv", p), keep_default_na=False)
    assert (list(table.chain), list(table.number)) == (["'=é,nan"] * 4, ["-1", "", "52", "52A"])
    (loaded,) = dihedra.load(saved("a.parquet", p))
    assert_array_equal([loaded.chain, loaded.number], [p.chain, p.number])
    assert json.loads(saved("a.jsonl", p).read_text())["rsa"] == [0.25, None, 0.5, 1]


def test_restraints_name_the_atoms_of_their_angles(saved):
    """Biopython measures each restraint's atoms, in a chain built on the restraints' centres."""
    from Bio.PDB.vectors import Vector, calc_dihedral

    restraints = P.restraints()
    angles = {"phi": np.zeros(len(P)), "psi": np.zeros(len(P))}
    for restraint in restraints:
        angles[restraint.angle][restraint.position - 1] = restraint.centre
    backbone = build_backbone(**angles)

    def off_by(atoms, radians):
        points = (backbone[int(number) - 1, ["N", "CA", "C"].index(name)] for number, name in atoms)
        return abs(np.angle(np.exp(1j * (calc_dihedral(*map(Vector, points)) - radians))))

    rosetta = [line.split() for line in saved("a.cst").read_text().splitlines()[1:]]
    xplor = saved("a.tbl").read_text().split("assign")[1:]
    assert len(restraints) > 40
    for restraint, words, statement in zip(restraints, rosetta, xplor, strict=True):
        assert (words[0], words[9], len(words)) == ("Dihedral", "CIRCULARHARMONIC", 12)
        assert off_by(zip(words[2:9:2], words[1:9:2], strict=True), float(words[10])) < 1e-3
        assert np.degrees(float(words[11])) == pytest.approx(restraint.deviation, abs=0.01)
        weight, centre, half_width, exponent = map(float, statement.split()[-4:])
        atoms = re.findall(r"\(resid +(\d+) and name (\w+) ?\)", statement)
        assert off_by(atoms, np.radians(centre)) < 1e-3
        assert (weight, half_width, exponent) == (1, restraint.half_width, 2)


def test_restraints_follow_a_structures_numbering(saved):
    first = P.restraints()[0].position
    numbers = [""] * (first - 1) + [str(100 + i) for i in range(len(P) - first + 1)]
    p = replace(
        P, columns={**P.columns, "chain": np.array(["B"] * 60), "number": np.array(numbers)}
    )
    assert "\nDihedral N 100B CA 100B C 100B N 101B " in saved("a.cst", p).read_text()
    assert (
        saved("a.tbl", p).read_text().splitlines()[1].startswith("assign (resid  100 and name N ")
    )
    p.chain[:] = ""
    assert saved("a.cst", p).read_text().splitlines()[1].startswith("Dihedral N 1 CA 1 C 1 N 2 ")
