"""Street routes checked against Valhalla, OSRM and an independent reading of the tags."""
