"""Several outputs, written in one pass."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from dihedra.columns import COLUMNS, GROUPS, resolve
from dihedra.errors import DihedraError
from dihedra.files import StrPath, blame_full_disk, naming_full_disk
from dihedra.prediction import Origin, Prediction
from dihedra.readers.regions import UserRegions
from dihedra.writers import parquet
from dihedra.writers.base import Context, Format, InFolder, Write, Writer
from dihedra.writers.destinations import (
    COMPRESSED,
    STANDARD_OUTPUT,
    FileNames,
    check_writable,
    names_a_folder,
    open_output,
    refuse_to_replace,
    staged_folder,
)


class Output(NamedTuple):
    destination: str
    format: Format


@dataclass(frozen=True)
class Plan:
    """What to write. Making one finds the faults that do not depend on the results."""

    outputs: Sequence[Output]
    inputs: Sequence[StrPath] = ()
    choice: str | Iterable[str] | None = None  # columns and groups, as the user gave them
    user_regions: UserRegions = field(default_factory=UserRegions)

    def __post_init__(self) -> None:
        refuse_to_replace(self.inputs, [destination for destination, _ in self.outputs])
        formats: dict[str, Format] = {}
        for destination, form in self.outputs:
            place = destination
            if destination != STANDARD_OUTPUT:
                place = str(Path(destination).resolve())
            if formats.setdefault(place, form) is not form:
                raise DihedraError(f"{destination} is named for two different outputs")
            if form.binary and destination == STANDARD_OUTPUT and sys.stdout.isatty():
                raise DihedraError(f"a terminal cannot show {form.name}: name a file with -o")
            if form.binary and destination.endswith(COMPRESSED):
                raise DihedraError(
                    f"{destination}: {form.name} is compressed already; "
                    f"end the name in {form.suffixes[0]}"
                )
            check_writable(destination)
        if self.user_regions and not any(form.shows_regions for _, form in self.outputs):
            raise DihedraError(
                "no output shows --regions: add --region-table, GFF3, a report or a figure"
            )

    @cached_property
    def sharded(self) -> Output | None:
        """The output that is a folder of Parquet shards, which `open` leaves to `sharding`."""
        folders = [
            output
            for output in self.outputs
            if output.format is parquet.FORMAT
            and output.destination != STANDARD_OUTPUT
            and names_a_folder(output.destination)
        ]
        if len(folders) > 1:
            raise DihedraError("name only one folder of shards")
        for folder in folders:
            place = Path(folder.destination).resolve()
            for name, _ in self.outputs:
                if name != STANDARD_OUTPUT and place in Path(name).resolve().parents:
                    raise DihedraError(f"{name}: {folder.destination} can hold only its shards")
        return next(iter(folders), None)

    @property
    def on_screen(self) -> bool:
        return sys.stdout.isatty() and any(name == STANDARD_OUTPUT for name, _ in self.outputs)

    def columns(
        self, available: Sequence[str], default: Sequence[str] = GROUPS["default"]
    ) -> dict[Output, list[str]]:
        """Which of the available columns each output gets. `default` is for tables."""
        chosen = [] if self.choice is None else resolve(self.choice, available)
        columns = {}
        for output in self.outputs:
            form = output.format
            names = [name for name in chosen if name in form.holds]
            if form.default is None and not chosen:
                names = [name for name in default if name in form.holds]
            wanted = dict.fromkeys([*form.needs, *(names or form.default or ()), *form.takes])
            columns[output] = [name for name in wanted if name in available]
            if lacking := [name for name in form.needs if name not in available]:
                raise _lacks(form, "needs", lacking)
            if form.default and not any(name in form.holds for name in columns[output]):
                raise _lacks(form, "needs one of", form.default)
        held = self.needed(columns)
        lost = [name for name in chosen if name not in held and COLUMNS[name].kind == "list"]
        if lost and any(form.default is None for _, form in self.outputs):
            raise DihedraError(f"a text table cannot hold {', '.join(lost)}: add -o FILE.parquet")
        return columns

    @staticmethod
    def needed(columns: dict[Output, list[str]]) -> list[str]:
        return list(dict.fromkeys(name for names in columns.values() for name in names))

    @contextmanager
    def open(
        self,
        columns: dict[Output, list[str]],
        origin: Origin,
        *,
        several: bool,
        live: bool = False,
    ) -> Iterator[Write]:
        """`several` says if more than one protein will come. Nothing appears until all is done."""
        with ExitStack() as pending, ExitStack() as writing:
            writers = []
            for output, names in columns.items():
                context = Context(names, origin, self.user_regions, live)
                opened = self._open(output, context, several, pending)
                place = (
                    "standard output"
                    if output.destination == STANDARD_OUTPUT
                    else output.destination
                )
                writing.enter_context(naming_full_disk(place))
                writers.append((writing.enter_context(opened), names, place))

            def write(prediction: Prediction) -> None:
                for write_one, names, place in writers:
                    own = {name: prediction[name] for name in names}
                    try:
                        write_one(Prediction(prediction.id, prediction.sequence, own, origin))
                    except OSError as error:
                        blame_full_disk(error, place)
                        raise

            yield write

    def _open(
        self, output: Output, context: Context, several: bool, pending: ExitStack
    ) -> AbstractContextManager[Write]:
        destination, form = output
        in_files = form.one_protein and (several or names_a_folder(destination))
        if not (in_files or isinstance(form.writer, InFolder)):
            return _to_file(form.writer, destination, context, pending)
        if destination == STANDARD_OUTPUT or destination.endswith(COMPRESSED):
            raise DihedraError(f"{form.name} writes a file a protein: name a folder with -o")
        folder = pending.enter_context(staged_folder(destination, self.inputs))
        if isinstance(form.writer, InFolder):
            return form.writer.writer(folder, context)
        return _to_files(form.writer, folder, form.suffixes[0], context)


@contextmanager
def _to_file(
    writer: Writer, destination: str, context: Context, pending: ExitStack
) -> Iterator[Write]:
    with open_output(destination, pending) as file, writer(file, context) as write:
        yield write


@contextmanager
def _to_files(writer: Writer, folder: Path, suffix: str, context: Context) -> Iterator[Write]:
    stem_for = FileNames()

    def write(prediction: Prediction) -> None:
        path = folder / (stem_for(prediction.id) + suffix)
        with path.open("wb") as file, writer(file, context) as write_one:
            write_one(prediction)

    yield write


def _lacks(form: Format, relation: str, names: Sequence[str]) -> DihedraError:
    groups = ",".join(dict.fromkeys(COLUMNS[name].group for name in names))
    return DihedraError(
        f"{form.name} {relation} {', '.join(names)}, which these results lack: "
        f"predict with --columns default,{groups}, and a model that has them"
    )
