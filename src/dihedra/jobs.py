"""From input files to every output of a plan: what `dihedra predict` does."""

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from dihedra import papers
from dihedra.columns import GROUPS
from dihedra.errors import DihedraError
from dihedra.files import StrPath
from dihedra.outputs import available_columns
from dihedra.prediction import Origin
from dihedra.predictor import Predictor
from dihedra.progress import progress_bar
from dihedra.readers.results import Results
from dihedra.readers.sequences import Sequences
from dihedra.sharding.cluster import connect
from dihedra.sharding.folder import check_unused
from dihedra.sharding.run import fill
from dihedra.sharding.setup import Setup
from dihedra.sharding.work import numbered
from dihedra.writers import Output, Plan
from dihedra.writers.base import NUMBERING

if TYPE_CHECKING:
    from distributed import Client

_TABLE = [*NUMBERING, *GROUPS["default"]]


def predict_files(
    files: Sequence[StrPath],
    typed: Sequence[str],
    setup: Setup,
    plan: Plan,
    shard_size: int | None = None,
    scheduler: "str | Client | None" = None,
) -> None:
    """Whatever can fail without the input fails before it is read, as that may take minutes."""
    if plan.sharded:
        check_unused(Path(plan.sharded.destination))
    elif scheduler is not None or shard_size:
        raise DihedraError("--scheduler and --shard-size need a folder to write: add -o results/")
    card = setup.card
    available = available_columns(card.outputs)
    wanted = plan.needed(_columns(plan, [*NUMBERING, *available]))
    with (
        # On a cluster, only the workers load the model.
        nullcontext(setup.predictor(wanted)) if scheduler is None else connect(scheduler) as worker,
        Sequences(files, typed, card.kind in papers.KINDS) as sequences,
    ):
        columns = _columns(plan, [*NUMBERING * sequences.all_numbered, *available])
        plan.user_regions.check((record.id, len(record.sequence)) for record in sequences)
        if plan.sharded:
            place = Path(plan.sharded.destination)
            fill(place, sequences, setup, columns.pop(plan.sharded), worker, shard_size)
            if not columns:
                return
            task, predictions = "Exporting", Results(place).read(plan.needed(columns))
        else:
            assert isinstance(worker, Predictor)
            worker.prepare()
            task, predictions = "Predicting", worker.predict_records(sequences)
        origin = Origin(card.name, card.version, card.thresholds)
        with (
            plan.open(columns, origin, several=len(sequences) > 1, live=not plan.sharded) as write,
            # Rows that scroll by are progress enough, and a bar would break them up.
            progress_bar(task, sequences.residues, "residues", plan.on_screen) as advance,
        ):
            for prediction in predictions:
                write(numbered(prediction, sequences.numbering))
                advance(len(prediction))


def _columns(plan: Plan, available: Sequence[str]) -> dict[Output, list[str]]:
    """Beside a folder of shards, the other outputs are exported from it."""
    columns = plan.columns(available, _TABLE)
    return plan.columns(columns[plan.sharded], _TABLE) if plan.sharded else columns
