from decimal import Decimal

import pytest

from murmur_jax.data.numbers import find_numbers


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("It lost -$1.50 million in 2020.", [("-$1.50 million", -1_500_000, "$"), ("2020", 2020, "")]),
        ("Of 1,250, 12.5 per cent left.", [("1,250", 1250, ""), ("12.5 per cent", Decimal("12.5"), "%")]),
        ("It grew by 5%-8%.", [("5%", 5, "%"), ("8%", 8, "%")]),
        ("3-1 to 2 millionaires", [("3", 3, ""), ("1", 1, ""), ("2", 2, "")]),
    ],
)
def test_numbers_are_found_in_prose(text, wanted):
    assert [(text[found.start : found.end], found.value, found.unit) for found in find_numbers(text)] == wanted
