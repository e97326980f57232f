"""The street graph and the network of each mode: their layout on disk, and how they are built."""
