"""Fame, other names and descriptions from Wikidata."""
