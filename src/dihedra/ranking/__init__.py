"""Rank 3D models of a protein by their agreement with what its sequence predicts."""
