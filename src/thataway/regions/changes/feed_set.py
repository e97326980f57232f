"""Decides which copy of each feed a region gets: the new download, or the one that it has."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from thataway.core.clock import Clock
from thataway.core.coverage import Coverage
from thataway.core.notices import Audience, Notice
from thataway.core.progress import Progress
from thataway.regions.acquire.downloader import FetchedFeed
from thataway.regions.build.inputs import FeedData, MapData
from thataway.regions.build.timetables import feed_source
from thataway.regions.changes import notices
from thataway.regions.changes.feed_comparison import feed_flaw
from thataway.regions.changes.report import ChangeReport
from thataway.regions.store.manifest import Feed
from thataway.regions.store.names import numbered
from thataway.routes.transit.build import check_feed
from thataway.routes.transit.feeds import FeedReport

_STAGE = "Checking timetables"


class FeedSet:
    """Starts with the installed feeds. A download replaces its counterpart among them only if it is no worse."""

    def __init__(self, installed: Sequence[FeedData], map_data: MapData, clock: Clock, force: bool) -> None:
        self.feeds = list(installed)
        self.untouched = list(installed)
        """The installed feeds that no download stood for."""
        self._coverage = Coverage(map_data.shape)
        self._today, self._force = clock.now().date(), force
        self._checked: dict[tuple[Path, str], FeedReport] = {}

    def offer(
        self, downloads: Sequence[FetchedFeed], report: ChangeReport, progress: Progress, successors: Mapping[str, str]
    ) -> None:
        """`successors` gives the catalogue ID that has replaced a deprecated one."""
        for done, download in enumerate(downloads):
            progress(_STAGE, done / len(downloads))
            old = next((data for data in self.feeds if self._are_one_feed(data, download.data, successors)), None)
            chosen = self._choose(old, download, report)
            self.feeds = [chosen if data is old else data for data in self.feeds] if old else [*self.feeds, chosen]
            self.untouched = [data for data in self.untouched if data is not old]
            progress(_STAGE, (done + 1) / len(downloads))

    def drop(self, unwanted: Sequence[FeedData]) -> None:
        self.feeds = [data for data in self.feeds if data not in unwanted]

    def is_usable(self, data: FeedData) -> bool:
        return bool(data.path) and not self._check(data).error

    def result(self) -> list[FeedData]:
        names = numbered([data.feed.name for data in self.feeds])
        renamed = (data.feed.model_copy(update={"name": name}) for data, name in zip(self.feeds, names, strict=True))
        return [data._replace(feed=feed) for data, feed in zip(self.feeds, renamed, strict=True)]

    def _are_one_feed(self, old: FeedData, new: FeedData, successors: Mapping[str, str]) -> bool:
        if old.feed.catalogue_id and new.feed.catalogue_id:
            return new.feed.catalogue_id in (old.feed.catalogue_id, successors.get(old.feed.catalogue_id))
        if _have_same_content(old, new):
            return True
        if old.feed.location and new.feed.location:
            return old.feed.location == new.feed.location
        # An imported feed has no location, and its name may be no more than a host.
        is_namesake = old.feed.name == new.feed.name and bool(new.path)
        return is_namesake and not set(old.feed.agencies).isdisjoint(self._check(new).agencies)

    def _choose(self, old: FeedData | None, download: FetchedFeed, report: ChangeReport) -> FeedData:
        new = download.data
        if old and not old.feed.error and _have_same_content(old, new):
            return FeedData(old.feed.model_copy(update=_origin(new.feed, old.feed)), old.path)
        flaw = download.failure or self._flaw(old, new)
        if not flaw:
            return FeedData(new.feed.model_copy(update=_origin(new.feed, old.feed)), new.path) if old else new
        if old and self.is_usable(old):
            # Publishers often post the next period's timetable early, which is nobody's fault.
            is_early = isinstance(flaw, notices.NewFeedNotBegun)
            report.note(notices.FeedKept(old.feed.name, flaw), is_failure=not (new.feed.catalogued or is_early))
            return old
        report.note(notices.FeedLeftOut(new.feed.name, flaw), is_failure=not new.feed.catalogued)
        return FeedData(new.feed.unbuilt().model_copy(update={"error": flaw.words(Audience.PERSON)}), None)

    def _flaw(self, old: FeedData | None, new: FeedData) -> Notice | None:
        if new.feed.kept_as and not old:
            return None  # It comes from a built region, and is taken as it is.
        found = self._check(new)
        if found.error or self._force:
            return found.error
        if old and self.is_usable(old):
            flaw = feed_flaw(self._check(old), found, self._today)
            return flaw if not flaw or isinstance(flaw, notices.NewFeedNotBegun) else notices.ForceTakesIt(flaw)
        if new.feed.catalogued and found.last_day and found.last_day < self._today:
            return notices.CatalogueFeedExpired(found.last_day)
        return None

    def _check(self, data: FeedData) -> FeedReport:
        assert data.path
        key = data.path, data.feed.member
        if key not in self._checked:
            self._checked[key] = check_feed(feed_source(data.feed, data.path), self._coverage)
        return self._checked[key]


def _have_same_content(one: FeedData, other: FeedData) -> bool:
    return bool(one.path and other.path) and one.feed.content == other.feed.content


def _origin(new: Feed, old: Feed) -> dict[str, object]:
    """The new feed's location and live sources, else the old one's. The user's live sources outrank the catalogue's."""
    located = new if new.location else old
    is_overruled = old.has_own_live and new.catalogued and not new.has_own_live
    live = old if old.live and (not new.live or is_overruled) else new
    origin = located.model_dump(include={"name", "location", "mirror", "catalogued"})
    return origin | {"live": live.live, "has_own_live": live.has_own_live}
