"""Tries each outside service that the settings allow, for `thataway doctor`."""
