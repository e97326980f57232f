"""OSRM in process, with contraction hierarchies and its stock profiles, as a peer for benchmarks."""

import os
import shutil
import site
import subprocess
import sys
from contextlib import suppress

PROFILES = {"DRIVE": "car", "WALK": "foot", "BICYCLE": "bicycle"}


def children_cpu_s():
    times = os.times()
    return times.children_user + times.children_system


class Osrm:
    def __init__(self, folder, extract, profile="car", *, rebuild=False):
        """The package and the graph are made in `folder`, unless they are there from an earlier run."""
        packages, graph = folder / "packages", folder / "osrm" / profile / f"{extract.name.partition('.')[0]}.osrm"
        if not packages.exists():
            install = ["uv", "pip", "install", "-q", "-p", sys.executable, "--target", packages, "osrm-bindings"]
            subprocess.run(install, check=True)
        began = children_cpu_s()
        if rebuild or not graph.with_suffix(".osrm.hsgr").exists():
            graph.parent.mkdir(parents=True, exist_ok=True)
            rules = packages / "osrm" / "share" / "profiles" / f"{profile}.lua"
            copy = shutil.copyfile(extract, graph.with_suffix(".osm.pbf"))
            for program, *arguments in (["osrm-extract", "-p", rules, copy], ["osrm-contract", graph]):
                command = [packages / "osrm" / "bin" / program, "-t", "1", *arguments]
                subprocess.run(command, check=True, capture_output=True)
        self.build_cpu_s = children_cpu_s() - began
        site.addsitedir(str(packages))
        import osrm

        self._osrm, self._engine = osrm, osrm.OSRM(str(graph))

    def route(self, points, **options):
        """None where there is no route."""
        with suppress(RuntimeError):
            ends = [(lng, lat) for lat, lng in points]
            return self._engine.Route(self._osrm.RouteParameters(coordinates=ends, **options))

    def table(self, origins, destinations):
        """Both times and lengths."""
        points = [(lng, lat) for lat, lng in (*origins, *destinations)]
        ends = {"sources": list(range(len(origins))), "destinations": list(range(len(origins), len(points)))}
        parameters = self._osrm.TableParameters(coordinates=points, annotations=["duration", "distance"], **ends)
        return self._engine.Table(parameters)
