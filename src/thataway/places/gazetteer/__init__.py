"""The world's towns, states, countries and postcodes. `gazetteer` and `postcodes` are its face."""
