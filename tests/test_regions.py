import statistics

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up import made_up, peak
from scipy import ndimage, stats

from dihedra import DihedraError, DihedraWarning, Prediction
from dihedra.readers.ids import read_ids, select
from dihedra.readers.regions import read_regions
from dihedra.regions import Rule, call, runs
from dihedra.restraints import RULE, narrowest_arc

EXPECTED = {"P1": [(3, 9, "NAC, core"), (12, 12, "b")], "P2": [(1, 5, "c")]}


@given(st.lists(st.booleans(), min_size=1))
def test_runs_agree_with_scipy(members):
    found = ndimage.find_objects(ndimage.label(members)[0])
    assert [span[:2] for span in runs(np.array(members))] == [
        (piece.start + 1, piece.stop) for (piece,) in found
    ]


def test_smoothing_bridges_a_dip_and_drops_a_spike():
    scores = np.array([0.9] * 8 + [0.2] + [0.9] * 8 + [0] * 8 + [1] + [0] * 8)
    assert [span[:2] for span in call(scores, 0.5, Rule("", 5, 5))] == [(1, 17)]
    assert [span[:2] for span in call(np.ones(3), 0.5, Rule("", 5, 5))] == [(1, 3)]


def test_regions_have_their_figures():
    p = made_up(length=120)
    disordered, binding = p.regions()
    assert (disordered.kind, disordered.start, disordered.end) == ("disordered", 1, 40)
    assert (binding.kind, binding.length) == ("binding", 30)
    assert binding.mean_score == pytest.approx(statistics.mean(p.binding[:30].tolist()))
    p.psee[51] = np.nan
    own = p.region(50, 55)
    known = p.psee[[49, 50, 52, 53, 54]].tolist()
    assert (own.mean_psee, own.sd_psee) == pytest.approx((np.mean(known), statistics.stdev(known)))
    with pytest.raises(IndexError):
        p.region(100, 121)


@pytest.mark.parametrize(
    "text",
    [
        "P1\t3\t9\tNAC, core\nP2\t1\t5\tc\nP1\t12\t12\tb\n",
        '\ufeffID,Start,End,Name\r\nP1,3,9,"NAC, core"\r\n,,,\r\n\r\nP2,1,5,c\r\nP1,12,12,b',
        "My regions, 2024\n\nname;to;from;protein\nNAC, core;9;3;P1\nc;5;1;P2\nb;12.0;12;P1\n",
        "# typed\nP1  3  9  NAC, core\n P2 1 5 c\nP1\t12 12 b \n",
        "#id\tend\tstart\tname\nP1\t9\t3\tNAC, core\nP2\t5\t1\tc\nP1\t12\t12\tb\n",
        "##gff-version 3\nP1\t.\tregion\t3\t9\t.\t.\t.\tID=1;Name=NAC%2C core\n"
        "P%32\tUniProtKB\tRegion\t1\t5\t.\t.\t.\tNote=c\t\nP1\t.\tb\t12\t12\t.\t.\t.\t.\n"
        "##FASTA\n>P1\nMK\n",
    ],
)
def test_regions_are_read_as_people_save_them(text, tmp_path):
    (tmp_path / "own").write_bytes(text.encode())
    assert read_regions(tmp_path / "own").by_id == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no regions"),
        (b"P1\t0\t9\n", "line 1: positions count from 1"),
        (b"P1\t1\t9\nP1\t9\t3\n", "line 2: the start, 9, is after"),
        (b"P1\t1\nP1\t2\t3\n", "line 1: expected an id, a start and an end"),
        (b"P1\t1.234\t2.345\n", "line 1: expected"),
        (b"P1,1,234,2,345\n", "line 1: .*headings"),
        ("P1\t1\t2".encode("utf-16"), "not UTF-8"),
        (b"##gff-version 3\nP1 . region 1 2 . . .\n", "line 2: GFF3 has nine"),
    ],
)
def test_faulty_regions_are_refused_with_the_cause(content, message, tmp_path):
    (tmp_path / "own").write_bytes(content)
    with pytest.raises(DihedraError, match=message):
        read_regions(tmp_path / "own")


def test_regions_are_checked_against_the_proteins(tmp_path):
    (tmp_path / "own").write_text("P1 3 9\nP2 1 5\n")
    regions = read_regions(tmp_path / "own")
    assert regions.of("sp|P1|NAME", 9) == [(3, 9, "")]
    with pytest.raises(DihedraError, match="past the end of P1"):
        regions.check([("P1", 8)])
    with pytest.raises(DihedraError, match="none of its ids"):
        regions.check([("P3", 20)])
    with pytest.warns(DihedraWarning, match="'P2'"):
        regions.check([("P1", 20)])


def test_ids_are_matched_whole_or_by_a_field(tmp_path):
    ids = ["sp|P1|A", "sp|P2|A", "P2"]
    assert select(["P1", "P2"], ids, "file") == {"sp|P1|A", "P2"}
    for name, message in ("A", "give the whole id"), ("sp", "no protein"):
        with pytest.raises(DihedraError, match=message):
            select([name], ids, "file")
    (tmp_path / "list").write_text("Top two\nlength\tID\n3\t'=P1\n4\tP2\n")
    assert read_ids(tmp_path / "list") == ["=P1", "P2"]


@given(st.floats(-180, 180), st.floats(4, 40))
def test_bounds_are_those_of_a_normal_distribution(centre, spread):
    (middle,), (half_width,) = narrowest_arc(peak([centre], spread), 0.9)
    assert abs((middle - centre + 180) % 360 - 180) <= 2.51
    assert -0.3 <= half_width - stats.norm.ppf(0.95) * spread <= 3.5


def test_only_sharp_single_modes_of_ordered_residues_are_restrained():
    sharp, broad = peak([178], 8), peak([0], 45)
    two_modes = (peak([-85], 4) + peak([-35], 4)) / 2
    assert narrowest_arc(two_modes, RULE.mass)[1] <= RULE.widest
    columns = {
        "phi_grid": np.vstack([sharp, sharp, broad, sharp, sharp, sharp]),
        "psi_grid": np.vstack([sharp, sharp, sharp, two_modes, sharp, sharp]),
        "disordered": np.array([0, 0, 0, 0, 1, 0]),
    }
    phi, psi = Prediction("p", "AAAAAA", columns).restraints()
    assert (phi.position, phi.angle, psi.position, psi.angle) == (2, "phi", 2, "psi")
    assert (phi.centre % 360, phi.deviation) == pytest.approx((178, 8), abs=2.5)
