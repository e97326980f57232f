"""The parts of `fit_times.py`."""
