"""Random sequences of commands, bad downloads and kills on two machines, against a model of what each should hold."""

import hashlib
import os
import shutil
import tempfile
import threading
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from tests.regions.toys import archive_bytes, exposed_bytes, grid_town, litter_in, toy_tables, zipped
from thataway.regions.store.editions import verified_manifest
from thataway.regions.store.storage import Storage

KEY = "s3cr3t"
PAGE = b"<html>Busy</html>"
GOOD_MAPS, POOR_MAPS, BAD_MAPS = ["zimt", "ingwer"], ["bonn", "thin"], ["page", "cut", "gone"]
GOOD_FEEDS = {year: zipped(toy_tables(f"{year}1231", trips=8)) for year in ("2030", "2031")}
POOR_FEEDS = {"expired": zipped(toy_tables("20251231", trips=8)), "few": zipped(toy_tables(trips=1))}
FEEDS = GOOD_FEEDS | POOR_FEEDS | {"page": PAGE, "empty": b"", "gone": None}
NAMES = st.sampled_from(["one", "two"])
KILLS = st.none() | st.integers(1, 250)
"""The command dies before this many changes to the file system, if it makes so many."""


class Content(NamedTuple):
    map: str
    feed: str | None


@contextmanager
def killed(folder, step):
    """Leaves the folder as it was before the block's `step`th change to it, as a kill at that moment would."""
    snapshot, lock, steps = folder.with_name("snapshot"), threading.RLock(), iter(range(step or 0, 0, -1))

    def counting(operation):
        def run(*arguments, **options):
            with lock:
                if next(steps, None) == 1:
                    with suppress(shutil.Error):  # Native code deletes its scratch files meanwhile.
                        shutil.copytree(folder, snapshot)
            return operation(*arguments, **options)

        return run

    with pytest.MonkeyPatch.context() as patch:
        for name in ("replace", "link", "unlink", "mkdir", "rmdir", "fsync"):
            patch.setattr(os, name, counting(getattr(os, name)))
        yield
    if snapshot.exists():
        shutil.rmtree(folder)
        snapshot.rename(folder)


class Regions(RuleBasedStateMachine):
    def __init__(self, run, site, tmp_path, maps):
        super().__init__()
        self.run, self.site, self.maps = run, site, maps
        self.labels = {hashlib.md5(body).hexdigest(): name for name, body in [*maps.items(), *FEEDS.items()] if body}
        self.map_url, self.feed_url = (
            f"{site.server.url}/{KEY}/{file}?key={KEY}" for file in ("town.osm.pbf", "buses.zip")
        )
        self.folder = Path(tempfile.mkdtemp(dir=tmp_path))
        self.here, self.there = self.folder / "here", self.folder / "there"
        self.model = {self.here: {}, self.there: {}}
        for home in self.model:
            home.mkdir()

    def observed(self, home):
        storage = Storage(home / "regions")
        manifests = {name: verified_manifest(storage, edition) for name, edition in storage.editions().items()}
        return {
            name: Content(
                self.labels[one.sources[0].version], *[self.labels[f.version] for f in one.kept_feeds] or [None]
            )
            for name, one in manifests.items()
        }

    def command(self, home, arguments, name, wanted, fails, kill):
        """A killed command has happened wholly or not at all."""
        before = self.model[home]
        after = {key: content for key, content in (before | {name: wanted}).items() if content}
        with killed(home, kill):
            self.run(*arguments, home=home, fails=fails)
        self.model[home] = self.observed(home)
        assert self.model[home] in ([before, after] if kill else [after])

    @initialize()
    def start(self):
        self.publish_map("zimt")
        self.publish_feed("2030")
        self.add("one", None)

    @rule(label=st.sampled_from(GOOD_MAPS + POOR_MAPS + BAD_MAPS))
    def publish_map(self, label):
        self.map = label
        self.publish("town.osm.pbf", self.maps[label])

    @rule(label=st.sampled_from(list(FEEDS)))
    def publish_feed(self, label):
        self.feed = label
        self.publish("buses.zip", FEEDS[label])

    def publish(self, file, content):
        self.site.files[f"/{KEY}/{file}"] = content
        if content is None:
            del self.site.files[f"/{KEY}/{file}"]

    @rule(name=NAMES, kill=KILLS)
    def add(self, name, kill):
        old = self.model[self.here].get(name)
        if (self.map in POOR_MAPS and not old) or (self.feed in POOR_FEEDS and not (old and old.feed)):
            return  # With nothing to compare it with, a poor download is taken. The model leaves that out.
        is_map_good, is_feed_good = self.map in GOOD_MAPS, self.feed in GOOD_FEEDS
        wanted = Content(self.map, self.feed if is_feed_good else old and old.feed) if is_map_good else old
        arguments = ["add", self.map_url, "--name", name, "--gtfs", self.feed_url, "--gtfs-rt", f"{self.feed_url}&live"]
        self.command(self.here, arguments, name, wanted, not (is_map_good and is_feed_good), kill)

    @rule(
        name=NAMES,
        kill=KILLS,
        label=st.sampled_from(GOOD_MAPS + POOR_MAPS + BAD_MAPS),
        feed=st.sampled_from(list(FEEDS)),
    )
    def update(self, name, kill, label, feed):
        self.publish_map(label)
        self.publish_feed(feed)
        old = self.model[self.here].get(name)
        if old and not old.feed and feed in POOR_FEEDS:
            return
        wanted = old and Content(label if label in GOOD_MAPS else old.map, feed if feed in GOOD_FEEDS else old.feed)
        self.command(self.here, ["update", name], name, wanted, not (old and wanted == (label, feed)), kill)

    @rule(name=NAMES, kill=KILLS, is_here=st.booleans())
    def remove(self, name, kill, is_here):
        home = self.here if is_here else self.there
        self.command(home, ["remove", name], name, None, name not in self.model[home], kill)

    @rule(name=NAMES, kill=KILLS)
    def export_and_import(self, name, kill):
        target, content = self.folder / f"{name}.zip", self.model[self.here].get(name)
        self.run("export", name, target, home=self.here, fails=not content)
        if not content:
            return
        assert KEY.encode() not in archive_bytes(target)
        old, asked = self.model[self.there].get(name), len(self.site.server.asked)
        wanted = Content(content.map, content.feed or (old and old.feed))
        self.command(self.there, ["add", target], name, wanted, False, kill)
        self.run("update", home=self.there)
        assert len(self.site.server.asked) == asked

    @invariant()
    def holds_what_the_model_does_and_exposes_no_key(self):
        for home, regions in self.model.items():
            assert self.observed(home) == regions
            assert KEY.encode() not in exposed_bytes(home)

    def teardown(self):
        for home in self.model:
            self.run("regions", home=home)
            assert not [path for path in litter_in(home) if ".downloads" not in path.parts]


@pytest.mark.parametrize(("examples", "steps"), [(3, 10), pytest.param(25, 16, marks=pytest.mark.thorough)])
def test_no_sequence_of_commands_loses_or_leaks_anything(run, site, tmp_path, monkeypatch, examples, steps):
    monkeypatch.setenv("THATAWAY_NOW", "2027-03-04T06:00:00Z")
    towns = {
        "zimt": grid_town(),
        "ingwer": grid_town(cafe="Ingwer"),
        "bonn": grid_town("bonn"),
        "thin": grid_town(streets=3),
    }
    maps = {label: town.write(tmp_path / f"{label}.osm.pbf").read_bytes() for label, town in towns.items()}
    maps |= {"page": PAGE, "cut": maps["zimt"][:-20], "gone": None}
    how = settings(
        max_examples=examples,
        stateful_step_count=steps,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate],
    )
    run_state_machine_as_test(lambda: Regions(run, site, tmp_path, maps), settings=how)
