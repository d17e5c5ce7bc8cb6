"""Figures at a journal's page width, whose text stays text. Importing this imports matplotlib."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, PowerNorm
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from dihedra import tracks
from dihedra.errors import DihedraError
from dihedra.grid import ANGLES, Angle
from dihedra.prediction import Prediction
from dihedra.regions import Region, Span, runs

PAGE_WIDTH, COLUMN_WIDTH = 180 / 25.4, 85 / 25.4  # inches
STRIP_HEIGHT, TRACK_HEIGHT, MARGINS_HEIGHT = 0.2, 0.66, 0.75
DOTS_PER_INCH = 300
MOST_LETTERS = 100
MOST_HEAT_COLUMNS = 2000
LONGEST_LABEL = 60

_STYLE: Any = {
    "font.size": 7,
    "axes.titlesize": 8,
    "axes.linewidth": 0.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "xtick.major.width": 0.5,
    "ytick.major.width": 0.5,
    "legend.frameon": False,
    "legend.handlelength": 1.2,
    # An id is text, whatever dollar signs it has.
    "text.parse_math": False,
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "dihedra",
    "pdf.fonttype": 42,
    "savefig.dpi": DOTS_PER_INCH,
}
_HEAT = LinearSegmentedColormap.from_list("dihedra", tracks.HEAT_COLOURS)


@contextmanager
def _styled() -> Iterator[None]:
    # rc_context would also undo the settings with which a notebook's backend starts.
    before = {key: rcParams[key] for key in _STYLE}
    rcParams.update(_STYLE)
    try:
        yield
    finally:
        rcParams.update(before)


class JournalFigure(Figure):
    """Keeps its style when saved, whatever the caller's settings are by then."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with _styled():
            super().savefig(*arguments, **options)


def shown_figure(**options: Any) -> Figure:
    """One that notebooks and `pyplot.show` know of."""
    from matplotlib import pyplot

    return pyplot.figure(FigureClass=JournalFigure, **options)


@_styled()
def draw_tracks(
    prediction: Prediction,
    regions: Sequence[Region],
    shown: Span | None = None,
    new_figure: Callable[..., Figure] = JournalFigure,
) -> Figure:
    if not any(name in prediction for name in tracks.DRAWN):
        raise DihedraError(f"a figure needs one of the columns {', '.join(tracks.DRAWN)}")
    start, end, _ = shown or Span(1, len(prediction))
    regions = [region for region in regions if region.start <= end and region.end >= start]
    lines = tracks.line_tracks(prediction)
    angles = [angle for angle in ANGLES if f"{angle.name}_grid" in prediction]
    has_letters, has_states = end - start < MOST_LETTERS, "ss3" in prediction
    heights = [STRIP_HEIGHT] * (has_letters + has_states)
    heights += [TRACK_HEIGHT] * (len(lines) + len(angles))
    figure = new_figure(figsize=(PAGE_WIDTH, sum(heights) + MARGINS_HEIGHT), layout="constrained")
    grid = figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)
    panels: list[Axes] = list(grid[:, 0])
    free = iter(panels)
    if has_letters:
        _letters(next(free), prediction.sequence, start, end)
    if has_states:
        _states(next(free), prediction)
    for track in lines:
        _lines(next(free), track, regions)
    images = [_heat_map(next(free), angle, prediction, start, end) for angle in angles]
    _user_regions(panels[: len(panels) - len(angles) or None], regions, start, end)
    if images:
        # Beside the last map alone, so that every panel keeps the same width.
        bar = figure.colorbar(images[-1], cax=panels[-1].inset_axes((1.015, 0, 0.012, 1)))
        bar.set_ticks([0, 0.05, tracks.HEAT_TOP], labels=["0", "0.05", f"≥{tracks.HEAT_TOP}"])
        bar.set_label("P in 5°")
    for panel in panels[:-1]:
        panel.tick_params(bottom=False)
    panels[-1].set(xlim=(start - 0.5, end + 0.5), xlabel="Position")
    panels[-1].xaxis.set_major_locator(
        MaxNLocator(steps=[1, 2, 5, 10], integer=True, min_n_ticks=1)
    )
    figure.suptitle(_label(prediction.id), fontweight="bold", fontsize=8)
    figure.align_ylabels(panels)
    return figure


@_styled()
def draw_ramachandran(
    prediction: Prediction, position: int, new_figure: Callable[..., Figure] = JournalFigure
) -> Figure:
    joint = prediction.ramachandran(position)
    figure = new_figure(figsize=(COLUMN_WIDTH, 0.86 * COLUMN_WIDTH), layout="constrained")
    panel = figure.subplots()
    extent = (-180, 180, -180, 180)
    image = panel.imshow(joint.T, _HEAT, PowerNorm(0.5, 0), origin="lower", extent=extent)
    ticks = range(-180, 181, 90)
    title = f"{_label(prediction.id)} {prediction.sequence[position - 1]}{position}"
    panel.set(xticks=ticks, yticks=ticks, xlabel="φ (°)", ylabel="ψ (°)", title=title)
    panel.spines[:].set_visible(True)
    figure.colorbar(image, label="Probability in a 5° square", shrink=0.8)
    return figure


def encode(figure: Figure, kind: str, creator: str, dpi: int = DOTS_PER_INCH) -> bytes:
    """With no date, so that the same results give the same file."""
    metadata = {
        "svg": {"Creator": creator, "Date": None},
        "pdf": {"Creator": creator, "CreationDate": None},
        "png": {"Software": creator},
    }
    figure.savefig(file := BytesIO(), format=kind, dpi=dpi, metadata=metadata[kind])
    return file.getvalue()


def preview(prediction: Prediction) -> tuple[bytes, dict[str, int]] | None:
    """A PNG for a notebook, with the width to show it at; none if nothing can be drawn."""
    if not any(name in prediction for name in tracks.DRAWN):
        return None
    figure = draw_tracks(prediction, prediction.regions())
    return encode(figure, "png", str(prediction.origin), dpi=220), {"width": 780}


def _label(text: str) -> str:
    text = "".join(c if c.isprintable() else " " for c in text)
    return text if len(text) <= LONGEST_LABEL else text[: LONGEST_LABEL - 1] + "…"


def _strip(panel: Axes, title: str) -> None:
    panel.set(ylim=(-1, 1), yticks=[])
    panel.set_ylabel(title, rotation=0, ha="right", va="center")
    panel.spines[:].set_visible(False)


def _legend(panel: Axes, handles: Sequence[Any], columns: int = 1) -> None:
    panel.legend(
        handles=handles,
        loc="center left",
        bbox_to_anchor=(1, 0.5),
        ncols=columns,
        labelspacing=0.15,
        columnspacing=0.8,
        borderpad=0,
    )


def _letters(panel: Axes, sequence: str, start: int, end: int) -> None:
    _strip(panel, "Sequence")
    size = min(7, 550 / (end - start + 1))
    for position, letter in enumerate(sequence[start - 1 : end], start):
        panel.text(position, 0, letter, ha="center", va="center", family="monospace", size=size)


def _states(panel: Axes, prediction: Prediction) -> None:
    _strip(panel, "Structure")
    # Heights differ as well as colours, for print in grey.
    for state, height in ("C", 0.15), ("E", 1.1), ("H", 1.8):
        spans = [(start - 0.5, end - start + 1) for start, end, _ in runs(prediction.ss3 == state)]
        panel.broken_barh(spans, (-height / 2, height), facecolor=tracks.STATE_COLOURS[state])
    names = {"H": "helix", "E": "strand"}
    _legend(panel, [Patch(color=tracks.STATE_COLOURS[s], label=n) for s, n in names.items()])


def _lines(panel: Axes, track: tracks.Track, regions: Sequence[Region]) -> None:
    handles: list[Any] = []
    for label, colour, values in track.lines:
        marker = "." if len(values) == 1 else ""
        positions = np.arange(1, len(values) + 1)
        drawn = panel.plot(positions, values, marker=marker, color=colour, lw=0.7, label=label)
        handles += drawn if label in tracks.SYMBOLS.values() else []
    if track.threshold is not None:
        style: Any = {"color": tracks.GREY, "lw": 0.5, "linestyle": (0, (3, 3))}
        handles.append(panel.axhline(track.threshold, label="threshold", **style))
    if own := [region for region in regions if region.kind == track.regions]:
        _shade(panel, own, 0.18)
        handles.append(
            Patch(color=tracks.REGION_COLOURS[track.regions], alpha=0.18, label="region")
        )
    if handles:
        _legend(panel, handles)
    margin = (track.high - track.low) * 0.03
    panel.set(ylim=(track.low - margin, track.high + margin), ylabel=track.title)
    crowded = track.high < -track.low / 4
    panel.set_yticks(sorted({track.low, 0, 0 if crowded else track.high}))


def _shade(panel: Axes, regions: Sequence[Region], alpha: float) -> None:
    panel.broken_barh(
        [(region.start - 0.5, region.length) for region in regions],
        (0, 1),
        transform=panel.get_xaxis_transform(),
        facecolor=tracks.REGION_COLOURS[regions[0].kind],
        alpha=alpha,
        zorder=0.5,
    )


def _user_regions(panels: Sequence[Axes], regions: Sequence[Region], start: int, end: int) -> None:
    own = sorted((region for region in regions if region.kind == "user"), key=lambda r: r.start)
    if not own:
        return
    for panel in panels:
        _shade(panel, own, 0.4)
    # Each name goes on the lowest of a few lines where there is room for it.
    letter_width, taken = (end - start + 1) / 105, [-np.inf] * 4
    for region in own:
        name = _label(region.name)
        width = (len(name) + 1) * letter_width
        left = min(max(region.start, start) - 0.5, end - width)
        line = next((index for index, right in enumerate(taken) if right <= left), None)
        if name and line is not None:
            taken[line] = left + width
            place: Any = {"xycoords": ("data", "axes fraction"), "textcoords": "offset points"}
            panels[0].annotate(name, (left, 1), (0, 2 + 7 * line), size=6, **place)


def _heat_map(panel: Axes, angle: Angle, prediction: Prediction, start: int, end: int) -> AxesImage:
    defined = angle.defined(len(prediction))[start - 1 : end, None]
    grid = prediction[f"{angle.name}_grid"][start - 1 : end] * defined
    # Averaged where there are more residues than dots, so that none is skipped.
    edges = np.linspace(0, len(grid), min(len(grid), MOST_HEAT_COLUMNS) + 1).astype(int)
    means = np.add.reduceat(grid, edges[:-1]) / np.diff(edges)[:, None]
    panel.set(yticks=[-120, 0, 120] if angle.circular else [30, 90, 150])
    panel.set_ylabel(f"{tracks.SYMBOLS[angle.name]} (°)")
    panel.spines[:].set_visible(True)
    return panel.imshow(
        means.T,
        _HEAT,
        PowerNorm(0.5, 0, tracks.HEAT_TOP),
        aspect="auto",
        origin="lower",
        interpolation="nearest",
        extent=(start - 0.5, end + 0.5, angle.start, 180),
    )
