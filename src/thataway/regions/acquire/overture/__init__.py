"""Reads the rows of an area from Overture's GeoParquet files, by range requests."""
