"""One name for one thing, and imports that run one way."""

import ast
import collections
import graphlib

import grimp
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
