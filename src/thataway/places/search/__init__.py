"""The stages of a search: read the query, list its candidates, score them, answer."""
