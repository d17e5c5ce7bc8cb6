"""What every format's module has in common."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from dihedra.columns import COLUMNS
from dihedra.errors import DihedraError
from dihedra.prediction import Origin, Prediction
from dihedra.readers.regions import UserRegions
from dihedra.regions import RULES, Region, describe

Write = Callable[[Prediction], None]

NUMBERING = ("chain", "number")
SCALARS = tuple(name for name, column in COLUMNS.items() if column.kind != "list")
REGION_COLUMNS = ("disorder", "binding", "psee")


@dataclass(frozen=True)
class Context:
    """What a writer knows before the first protein. Each will have just these columns."""

    columns: Sequence[str]
    origin: Origin = field(default_factory=Origin)
    user_regions: UserRegions = field(default_factory=UserRegions)
    live: bool = False  # proteins arrive as they are predicted

    def regions(self, prediction: Prediction) -> list[Region]:
        """Those called, then the user's."""
        own = self.user_regions.of(prediction.id, len(prediction))
        return [*prediction.regions(), *(describe(prediction.columns, span) for span in own)]

    def require_regions(self) -> None:
        if not self.user_regions and not any(r.column in self.columns for r in RULES.values()):
            raise DihedraError("regions need the column disorder or binding, or --regions")


Writer = Callable[[BinaryIO, Context], AbstractContextManager[Write]]
FolderWriter = Callable[[Path, Context], AbstractContextManager[Write]]


@dataclass(frozen=True)
class InFolder:
    """A writer that lays out a folder by itself."""

    writer: FolderWriter


@dataclass(frozen=True, eq=False)
class Format:
    name: str
    suffixes: Sequence[str]
    writer: Writer | InFolder
    needs: Sequence[str] = ()
    takes: Sequence[str] = ()  # as well, where the results have them
    holds: Sequence[str] = ()  # what `--columns` may choose
    default: Sequence[str] | None = ()  # in place of a choice; None for the command's own table
    one_protein: bool = False
    binary: bool = False
    shows_regions: bool = False


def streaming(
    render: Callable[[Prediction, Context], bytes | str],
    header: Callable[[Context], str] = lambda _: "",
) -> Writer:
    """A writer for a format that is a header, and then one protein after another."""

    @contextmanager
    def writer(file: BinaryIO, context: Context) -> Iterator[Write]:
        def write(prediction: Prediction) -> None:
            content = render(prediction, context)
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()

        file.write(header(context).encode())
        yield write

    return writer


def one_line(text: str) -> str:
    """For a comment or a header, which a tab or a line break would end."""
    return " ".join(text.split())


def residue_numbers(prediction: Prediction) -> list[str]:
    """A structure's own numbers, with an empty one where it lacks the residue; else positions."""
    if "number" in prediction:
        return list(prediction.number.tolist())
    return [str(position) for position in range(1, len(prediction) + 1)]
