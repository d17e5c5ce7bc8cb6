from dataclasses import replace
from io import BytesIO
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest
from made_up import made_up, measured
from matplotlib import pyplot
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import dihedra

matplotlib.use("agg")
P = made_up("<b>$x^$ & co", 120)


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    pyplot.close("all")


def test_the_tracks_are_the_prediction():
    figure = P.plot("psee,psi_grid", regions=[(30, 35, "core")], start=21, end=50)
    panels = {panel.get_ylabel(): panel for panel in figure.axes}
    assert list(panels) == ["Sequence", "PSEE", "ψ (°)"]
    texts = [text.get_text() for text in panels["Sequence"].texts]
    assert texts == [*P.sequence[20:50], "core"]
    assert_array_equal(panels["PSEE"].lines[0].get_data(), [np.arange(1, 121), P.psee])
    (shaded,) = panels["PSEE"].collections[0].get_paths()
    assert tuple(shaded.get_extents().intervalx) == (29.5, 35.5)
    (image,) = panels["ψ (°)"].images
    assert (image.origin, list(image.get_extent())) == ("lower", [20.5, 50.5, -180, 180])
    assert_allclose(image.get_array().T, P.psi_grid[20:50])


def test_the_ramachandran_plot_has_phi_across():
    figure = P.plot_ramachandran(7)
    (image,) = figure.axes[0].images
    assert_array_equal(image.get_array().T, P.ramachandran(7))
    figure.savefig(file := BytesIO(), format="svg")
    assert ">φ (°)</text>" in file.getvalue().decode()


def test_figures_fit_a_page_and_keep_their_text(tmp_path):
    paths = [tmp_path / f"a.{kind}" for kind in ("svg", "pdf", "png")]
    dihedra.save(P, *paths, columns="disorder,tau_grid")
    texts = {node.text for node in ElementTree.parse(paths[0]).iterfind(".//{*}text")}
    assert {P.id, "Disorder", "Position"} <= texts
    assert b"/Type3" not in paths[1].read_bytes()
    assert b"/FontFile2" in paths[1].read_bytes()
    with Image.open(paths[2]) as image:
        assert image.width / image.info["dpi"][0] * 25.4 == pytest.approx(180, abs=0.2)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("p", [made_up("é", length=1), measured()], ids=["one residue", "measured"])
def test_a_notebook_shows_what_there_is(p):
    png, _ = p._repr_png_()
    assert Image.open(BytesIO(png)).convert("L").getextrema() == (0, 255)
    assert replace(p, columns={})._repr_png_() is None


def test_a_data_frame_has_the_rows_of_a_table(tmp_path):
    dihedra.save(P, tmp_path / "a.parquet", columns="all")
    expected = pd.read_parquet(tmp_path / "a.parquet").astype({"disordered": bool})
    pd.testing.assert_frame_equal(P.to_pandas(), expected, check_dtype=False)
