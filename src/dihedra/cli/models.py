"""List the models, download their encoders ahead of time, or remove those from the cache."""

import argparse
import logging

from dihedra import papers
from dihedra.card import DEFAULT_MODEL, Card, model_folder, shipped_models
from dihedra.cli import options
from dihedra.encoder import cache

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("list", "download", "remove"), default="list")
    parser.add_argument(
        "model", nargs="?", help=f"a model's name or folder (default: {DEFAULT_MODEL})"
    )
    options.add_encoder_dir(parser)


def run(arguments: argparse.Namespace) -> None:
    if arguments.action == "list":
        _list([arguments.model] if arguments.model else shipped_models())
        return
    card = Card.read(model_folder(arguments.model or DEFAULT_MODEL))
    if card.kind in papers.KINDS and arguments.action == "download":
        card = Card.read(model_folder(DEFAULT_MODEL))  # which estimates their profiles
    encoder = card.encoder
    if encoder is None:
        log.info("%s has no encoder: there is nothing to %s", arguments.model, arguments.action)
    elif arguments.action == "download":
        graph = cache.prepare(encoder, arguments.encoder_dir, contacts=True)
        log.info("%s is ready in %s", encoder.name, graph.parent)
    else:
        freed = cache.stored_bytes(encoder)
        cache.remove(encoder)
        log.info("Freed %.0f MB: %s is not in the cache now", freed / 1e6, encoder.name)


def _list(models: list[str]) -> None:
    row = "{:<12}  {:<14}  {:<11}  {}".format
    print(row("model", "version", "encoder", "state"))
    for model in models:
        card = Card.read(model_folder(model))
        if card.encoder is None:
            state = "ready, given profiles" if card.kind in papers.KINDS else "ready"
        elif cache.graph_path(card.encoder).exists():
            state = f"ready ({cache.stored_bytes(card.encoder) / 1e6:.0f} MB cached)"
        else:
            state = f"needs a download of {card.encoder.megabytes} MB"
        print(row(card.name, card.version, card.encoder.name if card.encoder else "none", state))
    log.info("The cache is %s; set DIHEDRA_CACHE to move it", cache.cache_root())
