"""The customizable contraction hierarchy, and the compiled searches on it."""
