"""The street engine that answers from an installed region."""
