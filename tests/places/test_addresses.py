import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from thataway.core.geo import Point
from thataway.core.ids import PlaceId
from thataway.core.place import Kind
from thataway.places.addresses import AddressRole, address_parts
from thataway.places.folding import fold, spellings
from thataway.places.house_numbers import find_house, number_keys
from thataway.places.record import Locality, Record
from thataway.places.terms import terms_of


def spans(text, role):
    return [text[part.start : part.end] for part in address_parts(text) if part.role is role]


def street(country, numbers):
    houses = {key: [["n", 1, 0, 0, number, "", "", False]] for number in numbers for key in number_keys(number)}
    locality, packed = Locality(country_code=country), orjson.dumps(houses)
    return Record(PlaceId.at(Point(0, 0)), Kind.STREET, {}, [], [], 0, locality=locality, packed_houses=packed)


@pytest.mark.parametrize(
    ("text", "country", "mapped", "right", "exact"),
    [
        ("3/58 Wattlebird Street", "AU", ["3", "58"], "58", True),
        ("Jeřabinová 6", "CZ", ["742/6", "16/8"], "742/6", True),
        ("Jeřabinová 742", "CZ", ["742/6", "16/8"], "742/6", True),
        ("Jeřabinová 742/6", "CZ", ["6"], "6", True),
        ("ул. Могилёвская, д. 2, корп. 3", "BY", ["2", "3", "2 к1", "2 к3"], "2 к3", True),
        ("Тверская 7 строение 2", "RU", ["7", "7 с2"], "7 с2", True),
        ("Садовая 2к3", "RU", ["2", "2/3"], "2/3", True),
        ("Pihlajatie 4 B", "FI", ["4"], "4", True),
        ("Pihlajatie 4 B 12", "FI", ["4", "12"], "4", True),
        ("Hauptstraße 4b", "DE", ["4"], "4", False),
        ("Hauptstraße 4", "DE", ["4a", "40"], "4a", False),
        ("Lange Gasse 12/3/7", "AT", ["3", "12"], "12", True),
        ("C/ del Almendral, 31, 3º B", "ES", ["3", "31"], "31", True),
        ("4118 Larkspur Avenue", "US", ["41", "41-18"], "41-18", True),
        ("41-08 Larkspur Avenue", "US", ["41", "4108"], "4108", True),
        ("서울 은행나무로 12", "KR", ["12"], "12", True),
        ("은행나무로12길 3", "KR", ["3", "12"], "3", True),
        ("六本木4丁目9番4号", "JP", ["4", "9-4"], "9-4", True),
        ("Atatürk Cad. No:5/A", "TR", ["5", "5A"], "5A", True),
        ("11 bis rue Cler", "FR", ["11", "11bis"], "11bis", True),
        ("شارع النيل ١٢", "EG", ["12"], "12", True),
    ],
)
def test_a_number_finds_its_house(text, country, mapped, right, exact):
    number = next(part for part in address_parts(text) if part.role is AddressRole.NUMBER)
    (match,) = find_house(street(country, mapped), number.keys)
    assert (match.house.house_number, match.exact) == (right, exact)


def test_other_digits_are_another_house():
    assert find_house(street("DE", ["10-12", "120", "2/12"]), ["1012"]) == []
    assert find_house(street("DE", ["120", "2/12"]), ["12"]) == []


@pytest.mark.parametrize(
    "unit",
    ["Flat 7", "Apt. 4B", "Ste B", "#401", "3rd Floor", "Ground Floor", "3º B", "2. OG", "кв. 15", "Kat:2", "3階"],
)
def test_a_unit_is_found_whole(unit):
    assert unit in spans(f"12 Mill Lane, {unit}, Ayr", AddressRole.UNIT)


@pytest.mark.parametrize("text", ["100 Main St, Naples, FL 34102", "FL-9490 Vaduz", "FL 9490 Vaduz", "Flatiron"])
def test_a_state_with_its_postcode_is_no_floor(text):
    assert spans(text, AddressRole.UNIT) == []


@pytest.mark.parametrize("code", ["D-52062", "92233-1234", "NP20 1AB", "K1A 0B1", "1012 AB", "〒106-0032", "00-950"])
def test_a_postcode_is_found_whole(code):
    assert code in spans(f"Mill Lane, {code} Ayr", AddressRole.POSTCODE)


@pytest.mark.parametrize(
    ("typed", "mapped"),
    [
        ("C/ del Almendral", "Calle del Almendral"),
        ("пр-т Мира", "проспект Мира"),
        ("ถ.สุขุมวิท", "ถนนสุขุมวิท"),
        ("ถนนสุขุมวิท", "ถ.สุขุมวิท"),
        ("ซ. อารีย์", "ซอยอารีย์"),
        ("ซอย อารีย์", "ซอยอารีย์"),
        ("شارع مصطفي كامل", "شارع مصطفى كامل"),
        ("شارع على", "شارع علي"),
    ],
)
def test_a_street_is_indexed_under_its_other_spelling(typed, mapped):
    assert terms_of(fold(typed)) in map(terms_of, spellings(mapped))


@given(st.text("0123456789 ,./-#ABкд番号º", max_size=40))
def test_parts_lie_inside_the_text(text):
    assert all(0 <= part.start < part.end <= len(text) for part in address_parts(text))
