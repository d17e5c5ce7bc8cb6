"""The one definition of our networks, in PyTorch. Only training and the GPU import it."""
