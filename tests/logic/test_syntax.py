import pytest
from hypothesis import given
from hypothesis import strategies as st

from murmur_jax import PathError
from murmur_jax.logic.syntax import ALL_ROWS, Node, call, parse

arguments = st.recursive(
    st.text(max_size=8) | st.text(';{}" \\a=', max_size=6) | st.sampled_from([ALL_ROWS, "all_rows", "} = true"]),
    lambda inner: st.builds(Node, st.sampled_from(["eq", "hop"]), st.lists(inner, min_size=1, max_size=3).map(tuple)),
)


@given(arguments, arguments)
def test_a_printed_path_parses_back(left, right):
    path = call("eq", left, right)
    assert parse(str(path)) == path


@given(st.text(';{}" \\ab_', max_size=25))
def test_any_text_parses_or_gets_a_path_error(text):
    try:
        path = parse(text)
    except PathError as error:
        assert "\n" not in str(error)
    else:
        assert parse(str(path)) == path


@pytest.mark.parametrize(
    "text",
    [
        "eq { count { filter_eq { all_rows ; weight ( kg ) ; 6 ' 3 \" } } ; 2 }",
        "only { filter_eq { all_rows ; ; thailand } }",
        "count { filter_all { all_rows ; } }",
        'only { filter_eq { all_rows ; Name ; "a; {b}" } }',
    ],
)
def test_logic2text_spelling_prints_back(text):
    assert str(parse(text + " = true")) == text


def test_the_papers_spellings():
    assert str(parse("arg_max{filter_lesser{all_rows;a;3};b}")) == "argmax { filter_less { all_rows ; a ; 3 } ; b }"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("count { all_rows", "never closed"),
        ("count { all_rows } }", "unexpected"),
        ("", "not a path"),
        ("a { " * 999, "deeper"),
    ],
)
def test_errors_name_the_cause(text, cause):
    with pytest.raises(PathError, match=cause):
        parse(text)
