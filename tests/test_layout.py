"""One name for one thing, imports that run one way, and header words that stay in meaning/."""

import ast
import collections
import graphlib

import grimp
import pytest
from conftest import ROOT

PACKAGES = ("murmur_jax", "graph_models", "tasks")


def test_no_two_classes_share_a_name():
    homes = collections.defaultdict(list)
    for file in (file for package in PACKAGES for file in sorted((ROOT / package).rglob("*.py"))):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ClassDef):
                homes[node.name].append(str(file.relative_to(ROOT)))
    assert {name: files for name, files in homes.items() if len(files) > 1} == {}


def test_no_modules_import_each_other_in_a_cycle():
    graph = grimp.build_graph(*PACKAGES, cache_dir=None)  # It sees imports inside functions too.
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    graphlib.TopologicalSorter(imports).prepare()  # Raises a CycleError that names the modules.


AFTER_MEANING = (
    "logic/**/*.py",
    "tables/**/*.py",
    "graphs/**/*.py",
    "render/**/*.py",
    "english/**/*.py",
    "pipeline.py",
)
WORDS = {"name", "phrase", "label", "noun", "nouns"}
# Any other `.name` is taken for a column's.
NOT_COLUMNS = {"module", "mention", "subject", "predicate", "object", "figures"}
READERS = {"match", "fullmatch", "search", "findall", "finditer", "sub", "subn", "matches", "look_up"}
ENDS = {"startswith", "endswith"}


def last_name(node):
    return getattr(node, "attr", None) or getattr(node, "id", None)


def holds_words(node, aliases):
    """Whether an expression is a header's words, or is made from them."""
    match node:
        case ast.Name(name):
            return name in aliases
        case ast.Attribute(owner, attribute):
            return attribute in WORDS and not (attribute == "name" and last_name(owner) in NOT_COLUMNS)
        case ast.Call(function, args):  # As `profile.label(column)`, `name.lower()` and `english.head(name)` are.
            parts = [function, *args[: len(args) == 1], getattr(function, "value", None)]
        case ast.Subscript(value) | ast.NamedExpr(_, value) | ast.FormattedValue(value):
            parts = [value]
        case ast.IfExp(_, first, second) | ast.BinOp(first, _, second):
            parts = [first, second]
        case ast.BoolOp(_, values) | ast.JoinedStr(values):
            parts = values
        case _:
            parts = []
    return any(holds_words(part, aliases) for part in parts)


def is_literal(node):
    parts = node.elts if isinstance(node, ast.Tuple | ast.List | ast.Set) else [node]
    return any(isinstance(part, ast.Constant) and isinstance(part.value, str) for part in parts)


def inspected(node):
    """The expressions whose spelling this one tests."""
    match node:
        case ast.Call(ast.Attribute(owner, method), args) if method in ENDS:
            return [owner, *args]
        case ast.Call(function, args) if last_name(function) in READERS or ast.unparse(function).startswith("re."):
            return [*args, *(keyword.value for keyword in node.keywords)]
        case ast.Compare(left, _, others) if any(map(is_literal, (left, *others))):
            return [left, *others]
        case ast.Match(subject, cases) if any(is_literal(each) for c in cases for each in ast.walk(c.pattern)):
            return [subject]
    return []


def assignments(function):
    for node in ast.walk(function):
        if isinstance(node, ast.Assign | ast.NamedExpr):
            target, value = node.targets[0] if isinstance(node, ast.Assign) else node.target, node.value
            are_tuples = isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple)
            yield from zip(target.elts, value.elts, strict=False) if are_tuples else [(target, value)]


def header_readings(source):
    """The lines that test a header's words, directly or through a local variable."""
    tree, lines = ast.parse(source), set()
    for scope in (tree, *(node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))):
        aliases = set()
        for target, value in assignments(scope) if scope is not tree else ():
            if isinstance(target, ast.Name) and holds_words(value, aliases):
                aliases.add(target.id)
        lines |= {node.lineno for node in ast.walk(scope) if any(holds_words(e, aliases) for e in inspected(node))}
    return sorted(lines)


def test_header_words_stay_in_meaning():
    files = [sorted((ROOT / "murmur_jax").glob(pattern)) for pattern in AFTER_MEANING]
    assert all(files)
    sources = {file.relative_to(ROOT): file.read_bytes() for group in files for file in group}
    assert [f"{file}:{line}" for file, source in sources.items() for line in header_readings(source)] == []


@pytest.mark.parametrize(
    ("code", "is_caught"),
    [
        ('re.search("rate", column.name)', True),
        ('re.split(" ", string=own.phrase)', True),
        ("_RATE.fullmatch(clean(first.name))", True),
        ('term.label.lower().endswith("s")', True),
        ("text.startswith(term.noun)", True),
        ('profile.label(column) == "age"', True),
        ('say.noun in ("game", "match")', True),
        ('"%" in column.name', True),
        ('words, at = column.name.split(), 0; words[-1] != "id"', True),
        ('match own.phrase:\n        case "age": pass', True),
        ("say.noun == ENTRY", False),
        ("column.name == profile.meaning.metric", False),
        ('module.name == "sum"', False),
        ('profile[table.column(column.name)].calendar == "year"', False),
        ('re.search("a", column.texts[0])', False),
    ],
)
def test_the_checker_of_header_words(code, is_caught):
    assert header_readings(f"def speak():\n    {code}") == [2] * is_caught
