"""The weather services, with the client and cache that they share.

A new one is a module with a `query`, a `parse` that gives a Timeline, and a `cache`. forecaster.py lists them.
"""
