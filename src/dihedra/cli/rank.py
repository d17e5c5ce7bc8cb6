"""Rank 3D models of a protein, best first, with no native structure."""

import argparse
from pathlib import Path

from dihedra.cli import options
from dihedra.cli.measure import add_structures
from dihedra.ranking.api import rank
from dihedra.ranking.result import CONSENSUS_SCORES, SCORES
from dihedra.writers import rankings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_structures(parser, "the chain to score (default: that of --sequence, or the longest)")
    parser.add_argument(
        "-s",
        "--sequence",
        help="the target's sequence, typed or in a FASTA file (default: inferred from the models)",
    )
    parser.add_argument(
        "--consensus", action="store_true", help="rank by agreement among the models too"
    )
    parser.add_argument(
        "-o",
        "--output",
        action="append",
        default=[],
        metavar="FILE",
        help="its suffix picks the format; may be repeated (default: TSV on standard output)",
    )
    parser.add_argument("--format", choices=rankings.FORMATS, help="overrides the suffix")
    parser.add_argument(
        "--residues", metavar="FILE", help="write a table with a score for each residue"
    )
    parser.add_argument(
        "--copies",
        metavar="FOLDER",
        help="write a copy of each model, with its residues' scores (0 to 100) as B-factors",
    )
    parser.add_argument(
        "--author", default="dihedra", metavar="CODE", help="your group's code, for CASP's format"
    )
    options.add_predictor(parser)
    parser.epilog = "columns:\n" + "\n".join(
        f"  {name:<11}{text}" for name, text in (SCORES | CONSENSUS_SCORES).items()
    )


def run(arguments: argparse.Namespace) -> None:
    plan = rankings.RankingPlan(
        arguments.files,
        arguments.output,
        arguments.format,
        arguments.residues,
        arguments.copies,
        arguments.author,
    )
    plan.check(other_inputs=[Path(arguments.sequence or "")])
    ranking = rank(
        arguments.files,
        arguments.sequence,
        chain=arguments.chain,
        consensus=arguments.consensus,
        model=options.predictor(arguments),
        encoder_dir=arguments.encoder_dir,
    )
    plan.write(ranking)
