"""The page of results. What lies between two `<!-- NAME -->` lines is rewritten; prose is kept."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from matplotlib import style
from matplotlib.figure import Figure

from dihedra.evaluation import bootstrap
from dihedra.files import staged

FIGURES = "figures"
PANEL_INCHES = (3.4, 2.9)


class Page:
    def __init__(self, path: Path) -> None:
        self.path = path
        path.parent.mkdir(parents=True, exist_ok=True)

    def table(self, name: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
        lines = ["| " + " | ".join(row) + " |" for row in (header, *rows)]
        lines.insert(1, "|---" * len(header) + "|")
        self._put(name, "\n".join(lines))

    @contextmanager
    def figure(self, name: str, description: str, panels: int, across: int = 3) -> Iterator[Any]:
        """Yield that many axes to draw on."""
        across, down = min(across, panels), -(-panels // across)
        plain = {"font.size": 8, "axes.spines.top": False, "axes.spines.right": False}
        with style.context(["tableau-colorblind10", plain]):
            size = PANEL_INCHES[0] * across, PANEL_INCHES[1] * down
            figure = Figure(size, layout="constrained")
            yield [figure.add_subplot(down, across, at + 1) for at in range(panels)]
            (self.path.parent / FIGURES).mkdir(exist_ok=True)
            with staged(self.path.parent / FIGURES / f"{name}.png") as draft:
                figure.savefig(draft, dpi=110)
        self._put(f"{name}-figure", f"![{description}]({FIGURES}/{name}.png)")

    def _put(self, name: str, text: str) -> None:
        """A block that the page lacks is added at its end."""
        mark = f"<!-- {name} -->\n"
        page = self.path.read_text("utf-8") if self.path.exists() else ""
        before, _, after = page.split(mark) if mark in page else (page + "\n", "", "")
        with staged(self.path) as draft:
            draft.write_text(mark.join([before, f"\n{text}\n\n", after]), "utf-8")


def published(*cells: str) -> list[str]:
    """A row of the papers' own figures, which stand in italics."""
    return [f"*{cell}*" if cell else "" for cell in cells]


def with_interval(figure: bootstrap.Figure, form: str = ".3f") -> str:
    return f"{figure.value:{form}} [{figure.low:{form}}, {figure.high:{form}}]"
