"""The table of ways from which a street graph is built, and its readers."""
