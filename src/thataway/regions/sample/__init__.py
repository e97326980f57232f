"""The packaged sample, which is served while no region is installed."""

from pathlib import Path

SAMPLE_NAME = "helsinki-sample"
SAMPLE_EXTRACT = Path(__file__).parent / "helsinki.osm.pbf"
