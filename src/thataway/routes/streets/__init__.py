"""Routes by car, on foot and by bicycle."""
