import pytest
from conftest import profile_of, table_of

from murmur_jax import PathError
from murmur_jax.logic.syntax import parse
from murmur_jax.render.report import Statement
from murmur_jax.tables.phrasing.exact import word_path
from tasks.evaluation.soundness import unsupported

MEDALS = profile_of(
    """
    Rank,Nation,Gold,Silver,Share (%),Founded
    1,Kenya,14,9,41.5,1955
    2,United States,9,9,30,1894
    3,eSwatini,1,2,28.5,1971
    4,Fiji,0,,0,1949
""",
    "nation",
    Rank="rank",
    Nation="name",
    Gold="flow",
    Silver="flow",
    Founded="time",
    **{"Share (%)": "ratio"},
)
GAMES = profile_of(
    table_of(
        """
    Date,Opponent,Result,Attendance,Kit
    2024-03-02,Leeds,W 3-1,14210,Red
    2024-03-09,York,L 0-2,9480,Blue
    2024-04-16,Leeds,W 2-0,12975,Red
    """,
        title="2024 Harbour season",
    ),
    "game",
    Date="time",
    Attendance="flow",
)
YEARS = profile_of(
    "Year,Team,Points,revenue_usd\n1987,Honda,108,1200000\n1988,Honda,158,5.5\n1989,Suzuki,190,900",
    Year="time",
    Points="flow",
    revenue_usd="flow mass",
)
PANEL = profile_of(
    "Country,Year,life_expect\nJapan,2000,81.2\nJapan,2005,82.5\nPeru,2000,70.5\nPeru,2005,72.9",
    Country="name",
    Year="time",
    life_expect="ratio",
)


def cell(key, name, column):
    return f"hop {{ filter_eq {{ all_rows ; {key} ; {name} }} ; {column} }}"


def both(first, *rest):
    return f"and {{ {first} ; {both(*rest)} }}" if rest else first


def leader(module, column, key, name, value):
    top, figure = f"{module} {{ all_rows ; {column} }}", f"{module.replace('arg', '')} {{ all_rows ; {column} }}"
    return both(f"eq {{ hop {{ {top} ; {key} }} ; {name} }}", f"eq {{ {figure} ; {value} }}")


TOP_SILVER = "argmax { all_rows ; Silver }"
LEEDS = "filter_eq { all_rows ; Opponent ; Leeds }"
CASES = [
    (MEDALS, leader("argmax", "Gold", "Nation", "Kenya", 14), "Kenya won the most gold medals (14)."),
    (MEDALS, leader("argmin", "Rank", "Nation", "Kenya", 1), "Kenya ranked first."),
    (MEDALS, leader("argmax", "Founded", "Nation", "eSwatini", 1971), "eSwatini was the latest to be founded (1971)."),
    (
        MEDALS,
        leader("nth_argmax", "Share (%) ; 2", "Nation", "United States", 30),
        "The United States had the second-highest share (30%).",
    ),
    (
        MEDALS,
        both(
            f"eq {{ count {{ {TOP_SILVER} }} ; 2 }}",
            *(f"only {{ filter_eq {{ {TOP_SILVER} ; Nation ; {name} }} }}" for name in ("Kenya", "United States")),
        ),
        "Kenya and the United States jointly won the most silver medals, ignoring missing values.",
    ),
    (MEDALS, "eq { sum { all_rows ; Gold } ; 24 }", "The nations won 24 gold medals in all."),
    (MEDALS, "most_greater_eq { all_rows ; Gold ; 1 }", "Most of the nations won at least one gold medal."),
    (MEDALS, "only { filter_eq { all_rows ; Gold ; 0 } }", "Only one nation won no gold medals."),
    (MEDALS, "all_less { all_rows ; Founded ; 1980 }", "All the nations were founded before 1980."),
    (
        MEDALS,
        f"eq {{ diff {{ {cell('Nation', 'Fiji', 'Gold')} ; {cell('Nation', 'eSwatini', 'Gold')} }} ; -1 }}",
        "Fiji won one fewer gold medal than eSwatini.",
    ),
    (
        MEDALS,
        f"eq {{ diff {{ {cell('Nation', 'Kenya', 'Share (%)')} ; {cell('Nation', 'eSwatini', 'Share (%)')} }} ; 13 }}",
        "Kenya had a share 13 percentage points higher than eSwatini.",
    ),
    (
        MEDALS,
        f"less {{ {cell('Nation', 'Kenya', 'Rank')} ; {cell('Nation', 'Fiji', 'Rank')} }}",
        "Kenya ranked higher than Fiji.",
    ),
    (
        MEDALS,
        both("greater { sum { all_rows ; Gold } ; count { all_rows } }", "not_eq { max { all_rows ; Gold } ; 9 }"),
        "The total number of gold medals among the nations was greater than the number of nations; "
        "the highest number of gold medals among the nations was not 9.",
    ),
    (
        GAMES,
        both(f"eq {{ count {{ {LEEDS} }} ; 2 }}", "eq { count { all_rows } ; 3 }"),
        "Two of the three games were against Leeds.",
    ),
    (GAMES, "most_contains { all_rows ; Result ; W }", "Most of the games ended in a win."),
    (GAMES, f"all_eq {{ {LEEDS} ; Kit ; Red }}", "The kit was Red in all the games against Leeds."),
    (
        GAMES,
        f"round_eq {{ avg {{ {LEEDS} ; Attendance }} ; 13593 }}",
        "Across the games against Leeds, the average attendance was about 13,593.",
    ),
    (
        GAMES,
        leader("argmin", "Attendance", "Date", "2024-03-09", 9480),
        "The game with the lowest attendance (9,480) was on 9 March 2024.",
    ),
    (GAMES, "most_not_eq { all_rows ; Opponent ; York }", "Most of the games had an opponent other than York."),
    (YEARS, leader("argmax", "Points", "Year", 1989, 190), "The highest number of points (190) was in 1989."),
    (YEARS, "most_eq { all_rows ; Team ; Honda }", "The team was Honda in most of the years."),
    (YEARS, "eq { max { all_rows ; revenue_usd } ; 1200000 }", "The highest revenue was 1.2 million USD."),
    (
        PANEL,
        both(
            leader("argmax", "life_expect", "Country", "Japan", 82.5),
            "eq { hop { argmax { all_rows ; life_expect } ; Year } ; 2005 }",
        ),
        "The highest life expectancy (82.5) was for Japan in 2005.",
    ),
]


@pytest.mark.parametrize(("profile", "path", "sentence"), CASES, ids=[case[2] for case in CASES])
def test_sentences(profile, path, sentence):
    assert word_path(parse(path), profile) == sentence


def test_the_title_is_worded_without_claiming_that_the_table_is_complete():
    text = word_path(parse("eq { count { all_rows } ; 3 }"), GAMES, with_title=True)
    assert text == "There are three games listed for the 2024 Harbour season."


def test_a_false_path_is_never_worded():
    with pytest.raises(PathError, match="only a true claim"):
        word_path(parse("eq { count { all_rows } ; 4 }"), GAMES)


def test_cell_text_stays_text():
    profile = profile_of('Kiosk,Units\n"{0} \\1 \x1b[2J",9\nOak,2', Kiosk="name", Units="flow")
    path = parse('eq { hop { argmax { all_rows ; Units } ; Kiosk } ; "{0} \\\\1 \\u001b[2J" }')
    assert word_path(path, profile) == "{0} \\1 \ufffd[2J had the most units."


@pytest.mark.parametrize(
    ("text", "faults"),
    [("Kenya won 14.", []), ("Kenya won 15.", ["15"]), ("Fiji won 14.", ["fiji"]), ("Kenya won nine.", ["9"])],
)
def test_the_soundness_check_catches_what_is_not_in_the_path(text, faults):
    assert unsupported(Statement(text, leader("argmax", "Gold", "Nation", "Kenya", 14), 1, ()), MEDALS) == faults


@pytest.mark.parametrize(("key", "said"), [("Team", "the most wins"), ("Crate", "the highest “W” figure")])
def test_an_ambiguous_header_is_understood_only_in_company(key, said):
    profile = profile_of(f"{key},W,L\nAsh,9,2\nBay,4,7", W="flow unclear", L="flow unclear", **{key: "name"})
    assert word_path(parse(leader("argmax", "W", key, "Ash", 9)), profile) == f"Ash had {said} (9)."
