"""The text of a query, and what each stretch of it may be."""
