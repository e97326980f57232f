"""Adds, updates and removes regions. No change leaves a region worse than it was, unless it is forced."""
