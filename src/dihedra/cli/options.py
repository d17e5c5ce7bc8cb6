"""Options that several commands share."""

import argparse
from collections.abc import Callable
from pathlib import Path

from dihedra.card import DEFAULT_MODEL
from dihedra.cores import usable_cores
from dihedra.devices import DEVICES
from dihedra.models.base import Resources
from dihedra.predictor import Predictor


def at_least(minimum: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if int(text) < minimum:
            raise argparse.ArgumentTypeError(f"must be {minimum} or more")
        return int(text)

    return number


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        default=DEFAULT_MODEL,
        help="a model's name, or a folder that `dihedra train` wrote (default: %(default)s)",
    )


def add_threads(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--threads",
        type=at_least(1),
        default=usable_cores(),
        metavar="N",
        help="default: the cores that this job was given (%(default)s here)",
    )


def add_encoder_dir(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--encoder-dir",
        type=Path,
        metavar="FOLDER",
        help="take ESM-2's model.safetensors from this folder instead of downloading it",
    )


def add_device(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--device",
        choices=DEVICES,
        default="auto",
        help="auto takes an NVIDIA GPU if the gpu extra is installed and finds one",
    )


def add_profiles(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("profiles, for m1, m2 and dispredict2 (default: estimated)")
    group.add_argument(
        "--profile",
        type=Path,
        action="append",
        default=[],
        metavar="PATH",
        help="a .pssm, .hhm or .a3m file, or a folder of them; may be repeated",
    )
    group.add_argument("--database", type=Path, metavar="BLASTDB", help="search it with psiblast")


def add_predictor(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    add_threads(parser)
    add_device(parser)
    add_encoder_dir(parser)
    add_profiles(parser)


def resources(arguments: argparse.Namespace) -> Resources:
    return Resources(
        arguments.threads,
        arguments.device,
        arguments.encoder_dir,
        tuple(arguments.profile),
        arguments.database,
    )


def predictor(arguments: argparse.Namespace) -> Predictor:
    return Predictor(arguments.model, **vars(resources(arguments)))


def add_data(parser: argparse.ArgumentParser, labels_help: str) -> None:
    parser.add_argument("--chains", type=Path, metavar="TABLE", help="a chain table (Parquet)")
    parser.add_argument(
        "--labels",
        type=_named_file,
        action="append",
        default=[],
        metavar="NAME=FILE",
        help=f"labels in CAID's reference format; may be repeated. {labels_help}",
    )


def _named_file(text: str) -> tuple[str, Path]:
    name, _, path = text.partition("=")
    if not (name.isidentifier() and path):
        raise argparse.ArgumentTypeError(f"expected NAME=FILE, such as disorder={text}")
    return name.lower(), Path(path).expanduser()
