"""The packaged sample, which is served while no region is installed."""

from pathlib import Path

from thataway.core.geo import Box

SAMPLE_NAME = "helsinki-sample"
SAMPLE_EXTRACT = Path(__file__).parent / "helsinki.osm.pbf"
SAMPLE_BOX = Box(60.1, 24.8, 60.3, 25.1)
"""Its coverage lies within this."""
