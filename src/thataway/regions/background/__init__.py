"""Adds regions in a separate process while a server answers."""
