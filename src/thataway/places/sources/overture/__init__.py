"""Turns Overture's places, addresses and named segments into the features that an index is built from."""
