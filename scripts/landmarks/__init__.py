"""The stages of `scripts/build_landmarks.py`."""
