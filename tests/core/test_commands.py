import pytest

from thataway.core.commands import quoted


@pytest.mark.parametrize(
    ("name", "argument"),
    [
        ("Lyon", "Lyon"),
        ("Paris, Texas", '"Paris, Texas"'),
        ('--a "b" $(c) `d`\u202e', '"a b c d"'),
        ("दिल्ली", '"दिल्ली"'),
        ("เชียงใหม่", '"เชียงใหม่"'),
    ],
)
def test_a_name_becomes_one_harmless_argument_and_keeps_its_vowel_signs(name, argument):
    assert quoted(name) == argument
