"""What tags mean: who may use a way, pass a barrier or make a turn, and when."""
