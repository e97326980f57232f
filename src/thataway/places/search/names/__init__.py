"""Matches the words of a query with the names and house numbers of records."""
