"""Describes places in words, from recorded facts only."""
