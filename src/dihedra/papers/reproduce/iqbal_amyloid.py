"""Iqbal 2016's Fig. 12: disorder along proteins that form amyloid."""

import numpy as np

from dihedra.papers.reproduce.page import published
from dihedra.papers.reproduce.study import Study
from dihedra.readers.sequences import Record

# Human proteins, with the first and last position of a segment that forms fibrils by itself.
PROTEINS = {
    "Amyloid beta 42": (16, 22, "DAEFRHDSGYEVHHQKLVFFAEDVGSNKGAIIGLMVGGVVIA"),
    "Islet amyloid polypeptide": (20, 29, "KCNTATCATQRLANFLVHSSNNFGAILSSTNVGSNTY"),
    "Calcitonin": (15, 19, "CGNLSTCMLGTYTQDFNKFHTFPQTAIGVGAP"),
    "Beta-2 microglobulin": (
        20,
        41,
        "IQRTPKIQVYSRHPAENGKSNFLNCYVSGFHPSDIEVDLLKNGERIEKVEHSDLSFSKDWSFYLLYYTEFTPTEKDEYAC"
        "RVNHVTLSQPKIVKWDRDM",
    ),
    "Transthyretin": (
        105,
        115,
        "GPTGTGESKCPLMVKVLDAVRGSPAINVAVHVFRKAADDTWEPFASGKTSESGELHGLTTEEEFVEGIYKVEIDTKSYWK"
        "ALGISPFHEHAEVVFTANDSGPRRYTIAALLSPYSYSTTAVVTNPKE",
    ),
    "Alpha-synuclein": (
        61,
        95,
        "MDVFMKGLSKAKEGVVAAAEKTKQGVAEAAGKTKEGVLYVGSKTKEGVVHGVATVAEKTKEQVTNVGGAVVTGVTAVAQK"
        "TVEGAGSIAAATGFVKKDQLGKNEEGAPQEGILEDMPVDPDNEAYEMPSEEGYQDYEPEA",
    ),
}


def run(study: Study) -> None:
    records = [Record(name, sequence) for name, (_, _, sequence) in PROTEINS.items()]
    predictions = study.predict("dispredict2", records, "disorder")
    rows, means = [], []
    with study.page.figure("amyloid", "Disorder along each protein", len(records)) as panels:
        for axes, prediction in zip(panels, predictions, strict=True):
            first, last, _ = PROTEINS[prediction.id]
            axes.axvspan(first - 0.5, last + 0.5, color="C1", alpha=0.3, linewidth=0)
            axes.plot(np.arange(len(prediction)) + 1, prediction.disorder)
            axes.set(title=prediction.id, xlabel="Position", ylabel="Disorder", ylim=(0, 1))
            segment = prediction.disorder[first - 1 : last]
            means.append(segment.mean())
            rows.append(
                [prediction.id, f"{first}-{last}", f"{means[-1]:.2f}", f"{segment.std():.2f}"]
            )
    rows.append(["Over the segments", "", f"{np.mean(means):.2f}", f"{np.std(means, ddof=1):.2f}"])
    rows.append(published("Over the paper's seven", "", "0.45", "0.20"))
    study.page.table("amyloid", ["protein", "segment", "mean disorder", "deviation"], rows)
