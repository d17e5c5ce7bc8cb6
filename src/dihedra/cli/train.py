"""Train a model on your own data. Run the same command again to resume."""

import argparse
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from dihedra import papers
from dihedra.card import DEFAULT_MODEL
from dihedra.cli import options
from dihedra.errors import DihedraError
from dihedra.outputs import PROBABILITIES
from dihedra.training.settings import PRESETS, Settings

# Each option's least value, and its help.
_NUMBERS = {
    "seed": (0, "of the initial weights and the order of batches"),
    "epochs": (1, "passes over the data"),
    "finishing_epochs": (0, "further passes, without the teacher's labels"),
    "batch_residues": (1, "residues a step"),
    "members": (1, "networks whose predictions are averaged"),
    "width": (8, "of a network's hidden state"),
    "blocks": (1, "convolutional blocks in a network"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="FOLDER", help="a new folder"
    )
    parser.add_argument(
        "--model",
        choices=[*PRESETS, *papers.KINDS],
        default=DEFAULT_MODEL,
        help="the shipped model whose design to train (default: %(default)s)",
    )
    options.add_data(
        parser,
        f"NAME is one of {', '.join(PROBABILITIES)}; any other name is a side task that only "
        "shapes the network, and may have real-valued scores in a .jsonl file",
    )
    parser.add_argument(
        "--holdout",
        type=Path,
        metavar="FASTA",
        help="the training sequences to validate on instead (default: a tenth, at random)",
    )
    parser.add_argument(
        "--max-residues",
        type=options.at_least(1),
        metavar="N",
        help="use only the most useful proteins, up to N residues, to embed for less long",
    )
    parser.add_argument(
        "--teacher", metavar="MODEL", help="also learn what this model says of each protein"
    )
    parser.add_argument(
        "--unlabelled",
        type=Path,
        action="append",
        default=[],
        metavar="FASTA",
        help="further proteins for the teacher to label; may be repeated",
    )
    group = parser.add_argument_group("settings (default: those of --model)")
    for name, (minimum, text) in _NUMBERS.items():
        group.add_argument(_flag(name), type=options.at_least(minimum), metavar="N", help=text)
    group.add_argument("--dropout", type=_share, metavar="P", help="from 0 to under 1")
    options.add_threads(parser)
    options.add_device(parser)
    options.add_encoder_dir(parser)
    options.add_profiles(parser)


def run(arguments: argparse.Namespace) -> None:
    if not find_spec("torch"):
        raise DihedraError("training needs PyTorch: install dihedra with its [train] extra")
    from dihedra.training.data import TrainingData
    from dihedra.training.train import train

    data = TrainingData(
        arguments.chains,
        arguments.labels,
        arguments.holdout,
        arguments.max_residues,
        arguments.teacher,
        arguments.unlabelled,
    )
    resources = options.resources(arguments)
    if arguments.model in papers.KINDS:
        from dihedra.papers.training.train import train as train_paper_model

        others = sorted(_NUMBERS.keys() - {"seed", "epochs"})
        _refuse(arguments, "teacher", "unlabelled", "dropout", *others)
        seed = arguments.seed or 0
        train_paper_model(
            arguments.model, arguments.output, data, resources, seed, arguments.epochs
        )
    else:
        _refuse(arguments, "profile", "database")
        train(arguments.output, data, settings_from(arguments), resources)


def _refuse(arguments: argparse.Namespace, *names: str) -> None:
    for name in names:
        if getattr(arguments, name):
            raise DihedraError(f"{_flag(name)} does not apply to --model {arguments.model}")


def _share(text: str) -> float:
    if not 0 <= float(text) < 1:
        raise argparse.ArgumentTypeError("must be from 0 to under 1")
    return float(text)


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def settings_from(arguments: argparse.Namespace) -> Settings:
    def given(*names: str) -> dict[str, Any]:
        return {name: value for name in names if (value := getattr(arguments, name)) is not None}

    preset = PRESETS[arguments.model]
    trunk = replace(preset.shape.trunk, **given("width", "blocks"))
    shape = replace(preset.shape, trunk=trunk, **given("members"))
    numbers = given("seed", "epochs", "finishing_epochs", "batch_residues", "dropout")
    return replace(preset, shape=shape, **numbers)
