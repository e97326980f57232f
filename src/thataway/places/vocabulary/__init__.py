"""The meanings of query words and of tags: kinds of place, needs, attributes and opening hours."""
