"""Fit the papers' models: the networks with PyTorch, the SVM with scikit-learn."""
