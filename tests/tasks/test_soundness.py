"""The check of sentences against their paths passes what we write, and fails what is false."""

import dataclasses
import random
import re

import pytest
from conftest import EXAMPLES, random_table, table_of

import murmur_jax
from murmur_jax import engines
from murmur_jax.meaning.profile import Profile
from murmur_jax.render.report import Statement
from tasks.evaluation.soundness import unsupported

MEDALS = "Nation,Gold,Silver\nKenya,14,9\nNetherlands,9,15\nWest Samoa,3,2\nSamoa,1,4\nTeam A,2,3"


@pytest.mark.parametrize(
    ("end", "text", "faults"),
    [
        ("max", "Kenya won the most gold medals (14).", []),
        ("max", "The Netherlands won the most gold medals (14).", ["netherlands"]),
        ("max", "Kenya won the most silver medals (14).", ["silver"]),
        ("max", "Kenya won the most gold medals (15).", ["15"]),
        ("max", "Kenya won the most gold medals (-14).", ["14"]),
        ("max", "Kenya won the most gold medals (14 million).", ["14"]),
        ("max", "Kenya won twenty-one gold medals.", ["21"]),
        ("max", "Kenya won the fewest gold medals (14).", ["fewest"]),
        ("min", "Kenya had the highest number of gold medals (14).", ["highest"]),
        ("max", "Kenya deservedly won the most gold medals (14).", ["deservedly"]),
        ("max", "The table lists nations, with figures for gold medals and silver medals.", []),
        ("max", "The table lists nations, with figures for bronze medals.", ["bronze"]),
    ],
)
def test_a_sentence_may_say_only_what_its_path_gives(end, text, faults):
    figure, name = f"{end} {{ all_rows ; Gold }}", f"hop {{ arg{end} {{ all_rows ; Gold }} ; Nation }}"
    path = f"and {{ eq {{ {figure} ; 14 }} ; eq {{ {name} ; Kenya }} }}"
    assert unsupported(Statement(text, path, 1, ()), *engines.profiles([table_of(MEDALS)])) == faults


@pytest.mark.parametrize(("said", "faults"), [("West Samoa", []), ("Samoa", ["samoa"])])
def test_a_part_of_a_name_may_be_another_name(said, faults):
    path = "eq { hop { filter_eq { all_rows ; Nation ; West Samoa } ; Gold } ; 3 }"
    statement = Statement(f"{said} won three gold medals.", path, 1, ())
    assert unsupported(statement, *engines.profiles([table_of(MEDALS)])) == faults


def corruptions(statement, profile, rng):
    """Each with its kind: another name, a figure that is nowhere, another column, the other end."""
    text, path = statement.text, statement.path
    for column in profile.table.columns:
        others = [each for each in column.strays if each not in path]
        for name in (each for each in column.strays if others and each in text and each in path):
            yield "name", text.replace(name, rng.choice(others))
    if figures := re.findall(r"\d+", text):
        yield "figure", text.replace(rng.choice(figures), str(rng.randint(70_000, 80_000)), 1)
    phrases = {column.name: profile[column].phrase for column in profile.table.columns if len(column.numbers)}
    unused = [phrase for name, phrase in phrases.items() if name not in path and phrase not in ("points", "year")]
    for name, phrase in phrases.items() if unused and not text.startswith("The table") else ():
        if name in path and phrase in text:
            yield "column", text.replace(phrase, rng.choice(unused))
    if "argmax" in path and "min" not in path and "highest" in text:
        yield "end", text.replace("highest", "lowest")


def test_real_statements_pass_and_their_corruptions_fail():
    tables = [*map(murmur_jax.read, sorted(EXAMPLES.glob("*.csv"))), *map(random_table, range(12))]
    rng, kinds = random.Random(0), set()
    for description in murmur_jax.describe_many(tables, 8):
        profile = Profile(description.subject, description.meaning)
        for statement in description.statements:
            assert not unsupported(statement, profile), statement.text
            for kind, text in corruptions(statement, profile, rng):
                assert unsupported(dataclasses.replace(statement, text=text), profile), (statement.text, text)
                kinds.add(kind)
    assert kinds == {"name", "figure", "column", "end"}
