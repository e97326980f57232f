from dataclasses import replace
from datetime import datetime

import pytest

from thataway.core.geo import Point
from thataway.core.place import Place
from thataway.places.describe.week import OpeningWeek


@pytest.mark.parametrize(
    ("hours", "time", "today", "change"),
    [
        ("24/7", "21:00", "00:00–24:00", "24 hours"),
        ("Fr,Sa 20:00-03:00", "00:30", "20:00–03:00", "until 03:00"),
        ("Sa 00:00-24:00; Su 00:00-02:00", "21:00", "00:00–24:00", "until 02:00"),
        ("Sa 08:00-12:00,14:00-18:00", "12:30", "08:00–12:00, 14:00–18:00", "opens at 14:00"),
        ("Sa 10:00-12:00+", "11:00", "10:00–12:00 or later", "until 12:00 or later"),
        ("Jun-Aug 10:00-18:00", "11:00", "Closed", ""),
        ("by appointment", "11:00", None, ""),
    ],
)
def test_a_saturdays_hours_and_next_change(hours, time, today, change):
    place = replace(Place.at(Point(43.73, 7.42)), tags={"opening_hours": hours}, country_code="MC")
    week = OpeningWeek(place, datetime.fromisoformat(f"2027-03-06T{time}+01:00"))
    assert (next((text for _, text in week.days()), None), week.next_change()) == (today, change)
