"""The executor against a plain row-by-row reference, and against worked examples."""

import operator
from decimal import Decimal
from fractions import Fraction

import pytest
from conftest import table_of
from hypothesis import given
from hypothesis import strategies as st

from murmur_jax import PathError, Table, check
from murmur_jax.logic.evidence import evidence
from murmur_jax.logic.syntax import ALL_ROWS, call, parse

ORDER = {"greater": operator.gt, "less": operator.lt, "greater_eq": operator.ge, "less_eq": operator.le}
NUMBERS = ["0", "1", "2", "2.0", "-3", "0.1", "0.2", "0.30", "1000000.1"]
WORDS = ["red", "Red", "dark red", "darkred", "blue"]


def cell(row, column):
    text = row[column]
    return None if not text else text.lower().replace(" ", "") if column == "word" else Fraction(text)


def passes(test, row, column, literal):
    value, wanted = cell(row, column), cell({column: literal}, column)
    if value is None:
        return False
    return ORDER[test](value, wanted) if test in ORDER else (value == wanted) == (test == "eq")


def reference(node, rows):
    if isinstance(node, str):
        return Fraction(node)
    if node == ALL_ROWS:
        return rows
    name, first = node.module, reference(node.args[0], rows)
    family, _, test = name.partition("_")
    if family in ("filter", "all", "most"):
        kept = [row for row in first if passes(test, row, *node.args[1:])]
        return {"filter": kept, "all": 0 < len(kept) == len(first), "most": len(kept) > len(first) / 2}[family]
    if name in ("count", "only"):
        return len(first) if name == "count" else len(first) == 1
    if name in ("and", "eq", "not_eq", "greater", "less", "diff"):
        second = reference(node.args[1], rows)
        if first is None or second is None:
            return None if name == "diff" else False
        return {"and": operator.and_, "eq": operator.eq, "not_eq": operator.ne, "diff": operator.sub, **ORDER}[name](
            first, second
        )
    column = node.args[1]
    known = [cell(row, column) for row in first if row[column]]
    if name == "hop":
        return known[0] if len(known) == len(first) and len(set(known)) == 1 else None
    if name in ("sum", "avg"):
        return sum(known) / (len(known) if name == "avg" else 1) if known else None
    beats = operator.gt if name.endswith("max") else operator.lt
    rank = int(node.args[2]) if family == "nth" else 1
    at_rank = [value for value in known if 1 + sum(beats(other, value) for other in known) == rank]
    return [row for row in first if cell(row, column) in at_rank] if "arg" in name else next(iter(at_rank), None)


def one_of(*names):
    return st.sampled_from(names)


measure, number, rank = one_of("x", "y"), one_of(*NUMBERS), one_of("1", "2", "3")


def quantified(family, rows):
    on_numbers = st.builds(call, one_of(*(f"{family}_{t}" for t in [*ORDER, "eq", "not_eq"])), rows, measure, number)
    return on_numbers | st.builds(
        call, one_of(f"{family}_eq", f"{family}_not_eq"), rows, st.just("word"), one_of(*WORDS)
    )


selections = st.recursive(
    st.just(ALL_ROWS),
    lambda rows: (
        quantified("filter", rows)
        | st.builds(call, one_of("argmax", "argmin"), rows, measure)
        | st.builds(call, one_of("nth_argmax", "nth_argmin"), rows, measure, rank)
    ),
    max_leaves=1,
)
exact_values = (
    st.builds(call, one_of("sum", "max", "min", "hop"), selections, measure)
    | st.builds(call, one_of("nth_max", "nth_min"), selections, measure, rank)
    | st.builds(call, st.just("count"), selections)
)
values = exact_values | st.builds(call, st.just("diff"), exact_values, exact_values)
claims = (
    quantified("all", selections)
    | quantified("most", selections)
    | st.builds(call, st.just("only"), selections)
    | st.builds(call, one_of("eq", "not_eq", "greater", "less"), values, values | number)
)
paths = (
    selections
    | values
    | claims
    | st.builds(call, st.just("and"), claims, claims)
    | st.builds(call, st.just("avg"), selections, measure)
)
row = st.fixed_dictionaries({"word": one_of("", *WORDS), "x": one_of("", *NUMBERS), "y": one_of("", *NUMBERS)})


@given(st.lists(row, min_size=1, max_size=8), st.lists(paths, min_size=5, max_size=5))
def test_agrees_with_a_row_by_row_reference(rows, some_paths):
    rows = [{"id": f"r{index}", **row} for index, row in enumerate(rows)]
    table = Table.from_rows(list(rows[0]), [[row[name] for name in rows[0]] for row in rows])
    for path in some_paths:
        got, wanted = check(table, str(path)), reference(path, rows)
        if isinstance(wanted, list):
            assert [rows[index] for index in got] == wanted
        elif path.module == "avg" and wanted is not None:
            assert abs(Fraction(got) - wanted) < 1e-18
        else:
            assert got == wanted and isinstance(got, bool) == isinstance(wanted, bool)


TABLE = table_of("""
    Club,Town,Points,Rate,Opened,Lap time,Result
    Ash,"Waco, Texas",14,0.1,2020-03-01,1:23.4,W 3-1
    Bay,Texas City,14,0.2,2021-12-31,0:59.8,Draw
    Cove,Reno,9,,2019-07-04,10:02.1,L 0-2
    Dale,Reno,2,2.2,2020-03-11,2:05.0,W 2-0
""")


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("eq { sum { filter_eq { all_rows ; Points ; 14 } ; Rate } ; 0.3 }", True),
        ("eq { hop { argmax { all_rows ; Points } ; Club } ; Ash }", False),
        ("not_eq { hop { argmax { all_rows ; Points } ; Club } ; Ash }", False),
        ("nth_max { all_rows ; Points ; 2 }", None),
        ("hop { nth_argmax { all_rows ; Points ; 3 } ; Club }", "Cove"),
        ("most_eq { all_rows ; Town ; reno }", False),
        ("all_greater { all_rows ; Rate ; 0 }", False),
        ("filter_eq { all_rows ; Town ; Texas }", []),
        ("filter_contains { all_rows ; Town ; texas }", [0, 1]),
        ("filter_contains { all_rows ; Result ; w }", [0, 3]),
        ("round_eq { avg { all_rows ; Points } ; 9.8 }", True),
        ("round_eq { avg { all_rows ; Points } ; 10 }", True),
        ("round_eq { avg { all_rows ; Points } ; 9.80 }", False),
        ("round_eq { 3840000 ; 3.8M }", True),
        ("round_eq { 3860000 ; 3.8M }", False),
        ("max { all_rows ; opened }", "2021-12-31"),
        ("count { filter_less { all_rows ; Opened ; March 5, 2020 } }", Decimal(2)),
        ("diff { hop { filter_eq { all_rows ; Club ; Dale } ; Opened } ; 2020-03-01 }", Decimal(10)),
        ("sum { all_rows ; Lap time }", "14:30.3"),
        ("filter_greater { all_rows ; Points ; avg { all_rows ; Points } }", [0, 1]),
    ],
)
def test_strict_semantics(path, value):
    assert check(TABLE, path) == value


def test_sums_are_exact_however_large_or_fine():
    large = Table.from_rows(["n"], [["999999999999999"]] * 20_000)
    assert check(large, "sum { all_rows ; n }") == 999999999999999 * 20_000
    fine = Table.from_rows(["n"], [["0.30000000000000004"], ["0.1"]])
    assert check(fine, "sum { all_rows ; n }") == Decimal("0.40000000000000004")


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("max { all_rows ; Pionts }", "did you mean 'Points'"),
        ("argmx { all_rows ; Points }", "did you mean 'argmax'"),
        ("max { all_rows }", "takes 2 arguments"),
        ("max { all_rows ; Club }", "no order"),
        ("sum { all_rows ; Opened }", "dates"),
        ("count { Club }", "needs rows"),
        ("and { count { all_rows } ; only { all_rows } }", "needs a claim"),
        ("nth_max { all_rows ; Points ; 0 }", "needs a rank"),
        ("filter_less { all_rows ; Points ; many }", "not a number"),
    ],
)
def test_errors_name_the_cause(path, cause):
    with pytest.raises(PathError, match=cause):
        check(TABLE, path)


@pytest.mark.parametrize(
    ("path", "rows_by_column"),
    [
        ("eq { hop { argmin { all_rows ; Points } ; Club } ; Dale }", {0: [3], 2: [3]}),
        ("avg { all_rows ; Rate }", {3: [0, 1, 3]}),
        ("most_greater { all_rows ; Points ; 5 }", {2: [0, 1, 2]}),
        ("at { group_sum { all_rows ; Club ; Rate } ; Dale }", {0: [3], 3: [0, 1, 3]}),
    ],
)
def test_evidence_is_the_cells_read(path, rows_by_column):
    assert {at: rows.tolist() for at, rows in evidence(parse(path), TABLE).items()} == rows_by_column
