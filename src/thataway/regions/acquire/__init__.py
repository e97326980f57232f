"""Chooses and downloads what a region is built from: catalogues, extracts and feeds."""
