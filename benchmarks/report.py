"""Seconds until Chromium has drawn a report, for titin, for 200 proteins and at the size limit.

python benchmarks/report.py [MODEL]

The example proteins' predictions are repeated to each length, too far apart to help compression.
Needs `chromium` on PATH. Run it on an idle machine.
"""

import shutil
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

import dihedra
from dihedra.report.proteins import MOST_RESIDUES

EXAMPLES = Path(__file__).parent.parent / "examples" / "proteins.fasta"
CASES = {
    "titin": [34_350],
    "200 proteins of 560 residues": [560] * 200,
    "the limit": [MOST_RESIDUES // 300] * 300,
}
REPEATS = 3

examples = list(dihedra.Predictor(*sys.argv[1:]).predict_file(EXAMPLES))
letters = np.array([letter for example in examples for letter in example.sequence])
columns = {name: np.concatenate([p[name] for p in examples]) for name in examples[0].columns}


def stretched(index: int, length: int) -> dihedra.Prediction:
    rows = (np.arange(length) + index) % len(letters)
    own = {name: values[rows] for name, values in columns.items()}
    return replace(examples[0], id=f"protein{index}", sequence="".join(letters[rows]), columns=own)


print("report\tMB\tCPU seconds to write\tseconds to open\tCPU seconds of the page")
with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    for name, lengths in CASES.items():
        path = Path(folder, "report.html")
        start = time.process_time()
        dihedra.save((stretched(*case) for case in enumerate(lengths)), path)
        writing, opening = time.process_time() - start, []
        for _ in range(REPEATS):
            page = browser.new_page()
            session = page.context.new_cdp_session(page)
            session.send("Performance.enable")
            start = time.perf_counter()
            page.goto(path.as_uri())
            page.wait_for_selector("body[data-ready]")
            page.evaluate("new Promise(requestAnimationFrame)")
            wall = time.perf_counter() - start
            metrics = {
                m["name"]: m["value"] for m in session.send("Performance.getMetrics")["metrics"]
            }
            opening.append((wall, metrics["ProcessTime"]))
            page.close()
        size = path.stat().st_size / 1e6
        wall, processor = np.median(opening, axis=0)
        print(f"{name}\t{size:.1f}\t{writing:.1f}\t{wall:.2f}\t{processor:.2f}", flush=True)
