"""One feature vector and one model for every candidate."""
