"""Builds an edition of a region from map data and feeds."""
