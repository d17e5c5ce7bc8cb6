"""A figure of one protein's tracks: SVG, PDF or PNG."""

from functools import partial

from dihedra.prediction import Prediction
from dihedra.tracks import DRAWN
from dihedra.writers.base import Context, Format, streaming


def _render(kind: str, prediction: Prediction, context: Context) -> bytes:
    from dihedra.figures import draw_tracks, encode

    figure = draw_tracks(prediction, context.regions(prediction))
    return encode(figure, kind, creator=str(context.origin))


FORMATS = [
    Format(
        kind,
        [f".{kind}"],
        streaming(partial(_render, kind)),
        holds=DRAWN,
        default=DRAWN,
        one_protein=True,
        binary=kind != "svg",
        shows_regions=True,
    )
    for kind in ("svg", "pdf", "png")
]
