"""Reproduce the two papers' results, into the marked places of a Markdown page."""
