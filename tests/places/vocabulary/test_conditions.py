import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from thataway.places.folding import fold
from thataway.places.vocabulary.meanings import NOW, Attribute, Role, Wish
from thataway.places.vocabulary.wording import gathered, read_wording


def read(text):
    return read_wording(fold(text).split(), typed=text)


def category(text):
    return gathered(read(text).phrases)


@pytest.mark.parametrize(
    ("text", "ignored"),
    [
        ("not wheelchair accessible restaurants", "not wheelchair accessible"),
        ("cafes that don't have wifi", "dont have wifi"),
        ("restaurants not open on Sunday", "not open on sunday"),
        ("restaurants closed on Sunday", "closed on sunday"),
        ("restaurants that are not vegan or vegetarian", "not vegan or vegetarian"),
        ("coffee shops other than Starbucks", "other than starbucks"),
        ("nicht vegane Restaurants", "nicht vegane"),
        ("restaurant sans terrasse", "sans terrasse"),
    ],
)
def test_what_is_negated_is_admitted_to_and_filters_nothing(text, ignored):
    asked = category(text)
    assert (asked.ignored, asked.filters) == (ignored, False)


@settings(derandomize=True, max_examples=200)
@given(
    st.sampled_from(["restaurants {}", "{} restaurants", "restaurant {}", "restaurants that are {}", "cafe with {}"]),
    st.sampled_from(["not", "no", "non", "without", "except", "never"]),
    st.sampled_from(["", "any", "a", "very", "really all that"]),
    st.sampled_from(["vegan", "wifi", "outdoor seating", "open late", "open on Sunday at 9pm", "halal or kosher"]),
)
def test_a_negated_condition_never_becomes_a_filter(frame, negation, between, condition):
    asked = category(frame.format(f"{negation} {between} {condition}"))
    assert not asked.filters


def test_a_negation_leaves_the_other_conditions_alone():
    asked = category("vegan cafes without wifi open now")
    assert (asked.attributes, asked.when, asked.ignored) == ((Attribute.VEGAN,), NOW, "without wifi")


@pytest.mark.parametrize("name", ["Sans Souci", "Not Just Coffee", "School No 5", "no smoking bars"])
def test_a_word_of_negation_in_a_name_or_a_known_phrase_negates_nothing(name):
    assert Role.UNCHECKED not in [phrase.role for phrase in read(name).phrases]


@pytest.mark.parametrize(
    ("text", "hours"),
    [
        ("between 6pm and 7pm", (18, 19)),
        ("from 9 to 11 am", (9, 11)),
        ("from 7 to 9pm", (19, 21)),
        ("11 to 2pm", (11, 14)),
        ("from 9 to 5", (9, 17)),
        ("10pm-2am", (22, 26)),
        ("7:00-9:30", (7, 9.5)),
        ("from 8pm until midnight", (20, 24)),
        ("von 8 bis 18 Uhr", (8, 18)),
    ],
)
def test_a_range_of_hours_asks_for_all_of_it(text, hours):
    when = category(f"bars open {text}").when
    assert (when.minutes, when.throughout) == (tuple(hour * 60 for hour in hours), True)


@pytest.mark.parametrize(
    ("text", "role"),
    [
        ("within 500 m of", Role.NEAR),
        ("within a 10-minute walk of", Role.NEAR),
        ("5 minutes walk from", Role.NEAR),
        ("im Umkreis von 2km um", Role.NEAR),
        ("within 1.5 miles of me", Role.HERE),
        ("within 2km", Role.HERE),
    ],
)
def test_a_distance_is_one_phrase_that_means_near(text, role):
    wording = read(text)
    assert [phrase[:3] for phrase in wording.phrases] == [(0, len(wording.words), role)]


@pytest.mark.parametrize(
    ("amount", "miles"),
    [
        ("1/4 mile", 0.25),
        ("1.4 miles", 1.4),
        ("½ mile", 0.5),
        (".5 miles", 0.5),
        ("0.5 miles", 0.5),
        ("3/4 of a mile", 0.75),
        ("1 1/2 miles", 1.5),
        ("1½ miles", 1.5),
        ("one and a half miles", 1.5),
        ("three quarters of a mile", 0.75),
    ],
)
def test_a_fraction_is_not_taken_for_a_decimal(amount, miles):
    (phrase,) = read(f"within {amount} of").phrases
    assert phrase.meaning.metres == pytest.approx(miles * 1609.344)


@pytest.mark.parametrize("distance", ["more than 2 km", "at least 5 miles"])
def test_a_least_distance_is_admitted_to_and_is_no_limit(distance):
    _, unchecked, link = read(f"hotels {distance} from Heathrow").phrases
    assert (unchecked.role, unchecked.meaning) == (Role.UNCHECKED, distance)
    assert (link.role, link.meaning) == (Role.NEAR, None)


@pytest.mark.parametrize(
    ("text", "minute"),
    [("at 3 o'clock", 15 * 60), ("at 9 o'clock", 9 * 60), ("until 10 o'clock", 22 * 60 - 1), ("um 6 Uhr", 6 * 60)],
)
def test_oclock_is_read_like_a_bare_hour(text, minute):
    assert category(f"cafes open {text}").when.minutes[0] == minute


@pytest.mark.parametrize(
    "text", ["open the day after tomorrow", "abierto pasado mañana", "ouvert après-demain", "übermorgen geöffnet"]
)
def test_the_day_after_tomorrow_is_not_tomorrow(text):
    assert category(text).when.days_ahead == 2


@pytest.mark.parametrize("text", ["hotels under $200", "hotels below 90 euros per night"])
def test_a_price_is_a_wish(text):
    assert category(text).wishes == (Wish.PRICES,)


@pytest.mark.parametrize("address", ["8 Mile Road", "500 M Street", "12 Market Gardens", "10 to 12 High Street"])
def test_the_number_of_an_address_is_no_amount_count_or_time(address):
    assert all(phrase.start for phrase in read(address).phrases)


@pytest.mark.parametrize("wish", ["breakfast included", "sea view", "mit Frühstück", "без записи", "個室"])
def test_a_wish_that_the_map_cannot_confirm_is_no_kind_of_place(wish):
    (phrase,) = read_wording(fold(wish).split()).phrases
    assert (phrase.role, phrase.meaning) == (Role.UNCHECKED, fold(wish))
