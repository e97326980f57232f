"""The interpretations of a query, each with the places that it may mean."""
