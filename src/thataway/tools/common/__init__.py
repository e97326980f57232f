"""What the tools share: wire types, validation, JSON Schema and views of places."""
