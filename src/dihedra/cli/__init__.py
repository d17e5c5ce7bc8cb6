"""The command line. Each command has a module, with `add_arguments` and `run`."""

import argparse
import logging
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress

from dihedra import parallel
from dihedra.cli import dataset, evaluate, export, measure, models, predict, rank, train
from dihedra.errors import DihedraError, DihedraWarning
from dihedra.version import __version__

COMMANDS = {
    "predict": predict,
    "export": export,
    "rank": rank,
    "measure": measure,
    "models": models,
    "dataset": dataset,
    "train": train,
    "evaluate": evaluate,
}

log = logging.getLogger("dihedra")


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="dihedra",
        description="Predict backbone angles, secondary structure, exposure, energy and disorder "
        "from protein sequences, and rank 3D models.",
    )
    parser.add_argument("--version", action="version", version=f"dihedra {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, module in COMMANDS.items():
        command = commands.add_parser(
            name,
            help=module.__doc__,
            description=module.__doc__,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    arguments = build_parser().parse_args(argv)
    log.addHandler(handler := logging.StreamHandler())
    log.setLevel(logging.INFO)
    try:
        with warnings.catch_warnings(action="always", category=DihedraWarning):
            warnings.showwarning = lambda message, *_, **__: _say("warning", message)
            arguments.run(arguments)
            sys.stdout.flush()
    except BrokenPipeError:
        _say("error", "the output's pipe was closed before the end")
        return 141
    except KeyboardInterrupt:
        _say("error", "interrupted")
        return 130
    except DihedraError as error:
        _say("error", error)
        return 1
    except OSError as error:
        _say("error", f"{error.filename}: {error.strerror}" if error.filename else error)
        return 1
    finally:
        log.removeHandler(handler)
    return 0


def run() -> None:
    # A scheduler's stop signal cleans up unfinished files, as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    status = main()
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:  # said already, and Python would say it again as it exits
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    if status and parallel.is_busy():
        os._exit(status)  # all is cleaned up, and a window of `accurate` may take ten seconds more
    sys.exit(status)


def _say(kind: str, message: object) -> None:
    # Ids and file names must not be able to steer the terminal.
    line = "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(message))
    with suppress(OSError):  # the log may be on the same full disk or closed pipe
        print(f"dihedra: {kind}: {line}", file=sys.stderr)
