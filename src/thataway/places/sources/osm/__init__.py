"""Reads places, addresses and entrances from an OpenStreetMap extract."""
