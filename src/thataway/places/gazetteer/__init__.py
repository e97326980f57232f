"""The world's towns, states, countries and postcodes. Start at `gazetteer` or `postcodes`."""
