"""Derive the public holidays of single states from the PyPI package `holidays`.

pip install holidays==0.111
python scripts/build_holidays.py
"""

import gzip
from pathlib import Path

import holidays

from thataway.places.folding import fold
from thataway.places.gazetteer.area import Level
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.places.vocabulary.holidays import STATE_HOLIDAYS

# Where a state's holiday closes shops. In the United States it mostly closes only the state's own offices.
COUNTRIES = ("AU", "BR", "CA", "CH", "DE", "ES", "FR", "GB", "MY", "NZ")
YEARS = range(2025, 2051)


def state_of(gazetteer, country, code):
    """The gazetteer's area, by any of the subdivision's names or else by its code."""
    aliases = holidays.country_holidays(country).subdivisions_aliases
    for name in [*(alias for alias, aliased in aliases.items() if aliased == code), code]:
        areas = [match.area for match in gazetteer.named(fold(name)) if match.area.country_code == country]
        if states := [area for area in areas if area.level in (Level.STATE, Level.COUNTY)]:
            return min(states, key=lambda area: area.level)
    return None


def main():
    gazetteer, lines = Gazetteer(), []
    for country in COUNTRIES:
        national = holidays.country_holidays(country, years=YEARS)
        for code in national.subdivisions:
            days = sorted(set(holidays.country_holidays(country, subdiv=code, years=YEARS)) - set(national))
            if days and (state := state_of(gazetteer, country, code)):
                lines.append(" ".join(map(str, (country, state.geonames_id, *days))))
            elif days:
                print(f"The gazetteer lacks {country}-{code}.")
    Path(str(STATE_HOLIDAYS)).write_bytes(gzip.compress("\n".join(lines).encode(), mtime=0))


if __name__ == "__main__":
    main()
