"""The reports, in headless Chromium."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from made_up import AWKWARD_IDS, ORIGIN, made_up, measured
from numpy.testing import assert_allclose
from playwright.sync_api import expect, sync_playwright

import dihedra
from dihedra.cli import main
from dihedra.ranking.result import RankedModel, Ranking
from dihedra.report.ranking import write_ranking

PROTEINS = [made_up(name, 200 - 30 * seed, seed) for seed, name in enumerate(AWKWARD_IDS)]
GUTTER = 112
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a.html, which must raise no error and fetch nothing."""
    page, faults = browser.new_page(offline=True), []
    address = (tmp_path / "a.html").as_uri()
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda request: request.url != address and faults.append(request.url))

    def open_page(predictions=None):
        if predictions:
            dihedra.save(predictions, tmp_path / "a.html")
        page.goto(address)
        page.wait_for_selector("body[data-ready]")
        return page

    yield open_page
    page.close()
    assert faults == []


def names(page):
    return page.locator("#summary td button").all_text_contents()


def readout(page):
    return dict(zip(*(page.locator(tag).all_text_contents() for tag in ("dt", "dd")), strict=True))


def darkness(page, selector, left, top, width, height):
    """Of each pixel of a rectangle on a canvas, by row and column."""
    script = "(canvas, box) => [...canvas.getContext('2d').getImageData(...box).data]"
    pixels = page.eval_on_selector(selector, script, [left, top, width, height])
    return 255 - np.reshape(pixels, (height, width, 4))[..., :3].mean(axis=2)


def test_the_summary_sorts_searches_and_leads_to_proteins(visit):
    page = visit(PROTEINS)
    assert names(page) == AWKWARD_IDS
    page.click("#summary th:has-text('Length') button", click_count=2)
    assert names(page) == AWKWARD_IDS[::-1]
    page.fill("#summary input", "SCRIPT")
    assert names(page) == [AWKWARD_IDS[1]]
    page.click("#summary td button")
    expect(page.locator("#name")).to_have_text(AWKWARD_IDS[1])
    expect(page.locator("#range")).to_have_text("1\u2013170 of 170")
    assert page.locator("b").count() == 0


def test_the_pointer_and_the_keyboard_choose_a_residue(visit):
    p = PROTEINS[0]
    page = visit(p)
    box = page.locator(".stage").bounding_box()
    page.mouse.move(box["x"] + GUTTER + (box["width"] - GUTTER) * 99.5 / 200, box["y"] + 60)
    expect(page.locator("#residue")).to_have_text(f"{p.sequence[99]}100")
    for key in "Shift+ArrowRight", "ArrowLeft", "+":
        page.keyboard.press(key)
    expect(page.locator("#residue")).to_have_text(f"{p.sequence[108]}109")
    expect(page.locator("#range")).to_have_text("55\u2013154 of 200")
    assert float(readout(page)["Exposure"]) == pytest.approx(p.rsa[108], abs=0.006)
    assert page.is_hidden("#caution")

    dark = darkness(page, "#ramachandran", 44, 8, 228, 228)
    row, column = np.argwhere(dark == dark.max()).mean(axis=0) + 2.5
    phi, psi = np.unravel_index(p.ramachandran(109).argmax(), (72, 72))
    assert (column * 72 / 232, 72 - row * 72 / 232) == pytest.approx((phi + 0.5, psi + 0.5), abs=1)

    page.click("#regions td button")
    expect(page.locator("#range")).to_have_text(f"1\u2013{p.regions()[0].length + 20} of 200")
    assert page.is_visible("#caution")


def test_the_page_holds_the_grids(visit):
    p = PROTEINS[-1]
    grids = visit(p).evaluate("""async () => {
        const { grids, sequence } = JSON.parse(new TextDecoder().decode(await unpack("protein0")));
        const { steps } = JSON.parse(byId("contents").textContent);
        const all = new Grids(await unpack("grids0"), grids, sequence.length, steps).marginals();
        return Object.fromEntries(all.map(([name, { values }]) => [name, [...values]]));
    }""")
    assert list(grids) == ["phi", "psi", "theta", "tau"]
    for name, values in grids.items():
        assert_allclose(values, p[f"{name}_grid"].ravel(), atol=0.012)


def test_a_heat_map_has_its_residues_across_and_180_at_the_top(visit):
    p = made_up(length=20)
    page = visit(replace(p, columns={"psi_grid": p.psi_grid}))
    each = (page.locator(".stage").bounding_box()["width"] - GUTTER) / 20
    for residue in 3, 11:
        dark = darkness(page, ".stage canvas", int(GUTTER + each * (residue + 0.5)), 49, 1, 70)
        assert 70 - dark.argmax() == pytest.approx(p.psi_grid[residue].argmax(), abs=1)


def test_past_the_limit_the_summary_remains(visit, monkeypatch):
    monkeypatch.setattr("dihedra.report.proteins.MOST_RESIDUES", 300)
    page = visit(PROTEINS)
    assert names(page) == AWKWARD_IDS
    expect(page.locator("#limit")).to_contain_text("up to 300 residues. For 3 proteins")
    page.locator("#summary td button").nth(1).click()
    expect(page.locator("#command")).to_contain_text(f"--id='{AWKWARD_IDS[1]}'")
    assert page.is_hidden("#details")
    page.locator("#summary td button").last.click()
    expect(page.locator("#range")).to_have_text("1\u201380 of 80")


def test_own_regions_and_a_measured_structure_are_shown(visit, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    dihedra.save(measured(), "a.parquet")
    (tmp_path / "own.tsv").write_text("1abc_B\t3\t4\t<!--<script>\n")
    assert main(["export", "a.parquet", "--regions", "own.tsv", "-o", "a.html"]) == 0
    page = visit()
    page.keyboard.press("End")
    assert readout(page) == {
        "In the file": "B 52A",
        "Structure": "coil",
        "Exposure": "1.00",
        "Region": "<!--<script> 3\u20134",
    }


def test_the_ranking_maps_each_models_residues(visit, tmp_path):
    def model(name, target, rank, scores):
        numbers = np.array(["1"] * 20)
        return RankedModel(name, target, rank, 1 / rank, 0, 0, 0, rank, 1, scores, "A", numbers)

    strained = np.float32([np.nan] + [0.9] * 9 + [0.1] * 10)
    models = [model("good", "T1", 1, np.ones(20)), model("<b>bad", "T1", 2, strained)]
    targets = {name: made_up(name, 20) for name in ("T1", "T2")}
    ranking = Ranking([*models, model("other", "T2", 1, strained)], targets, {"<b>x": "empty"})
    with open(tmp_path / "a.html", "wb") as file:
        write_ranking(file, ranking, ORIGIN)
    page = visit()
    page.locator(".stage").press("ArrowDown")
    assert readout(page) == {
        "Model": "<b>bad",
        "Rank": "2",
        "Score": "0.500",
        "This residue": "absent",
    }
    page.keyboard.press("End")
    assert readout(page)["This residue"] == "0.10"

    def rows():
        right = int(page.locator(".stage").bounding_box()["width"]) - 10
        return darkness(page, ".stage canvas", right, 150, 1, 19)[::18, 0].tolist()

    good, bad = rows()
    assert good == 0 < 150 < bad
    page.click("#summary th:has-text('pe_tau') button")
    assert (names(page), rows()) == (["<b>bad", "good"], [bad, good])
    expect(page.locator("#skipped li")).to_have_text("<b>x: empty")
    page.select_option("#target", "T2")
    expect(page.locator("#summary td button")).to_have_text(["other"])
