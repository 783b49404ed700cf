"""Turns Logic2Text's forms, written for a loose executor, into chains of strict steps and their perturbations."""

import random
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from murmur_jax.data.cells import Kind
from murmur_jax.data.column import MISSING, Column
from murmur_jax.errors import PathError
from murmur_jax.logic import claims
from murmur_jax.logic.executor import module_of, select_rows, selection_of
from murmur_jax.logic.grammar import take_step
from murmur_jax.logic.modules import MODULES, Module
from murmur_jax.logic.state import State
from murmur_jax.logic.syntax import ALL_ROWS, Node, call, conjuncts
from murmur_jax.logic.values import Type

Arguments = tuple[Node | str, ...]


class Chain(NamedTuple):
    steps: list[State]  # As far as the form holds under strict semantics.
    is_whole: bool


def _main_claim(form: Node) -> Node:
    """The claim that the search would build. The rest only state figures, which closing a path adds."""
    claims = conjuncts(form)
    if claims[0].module == "only" and len(claims) > 1:
        return call("and", *claims[:2])
    claim = next((claim for claim in claims if any("arg" in node.module for node in claim.walk())), claims[0])
    subject = claim.args[0]
    is_closing = claim.module in ("eq", "round_eq") and isinstance(claim.args[1], str)
    return subject if is_closing and isinstance(subject, Node) else claim


def _in_execution_order(path: Node | str) -> Iterator[Node]:
    if isinstance(path, Node) and path != ALL_ROWS:
        yield from _in_execution_order(path.args[0])
        if path.module != "filter_all":
            yield path


def strict_chain(form: Node, start: State) -> Chain:
    """The steps that the search would have to choose."""
    return _follow(_main_claim(form), start)


def every_step(form: Node, start: State) -> list[State]:
    """Each distinct module of the form, as the paper counts them: second branches and closing `eq`s too."""
    branches = [arg for claim in conjuncts(form) for arg in (claim, *claim.args) if isinstance(arg, Node)]
    return list({step.path: step for branch in branches for step in _follow(branch, start).steps}.values())


def _follow(path: Node, start: State) -> Chain:
    steps: list[State] = []
    state = start
    for node in _in_execution_order(path):
        step = next((step for step in _readings(node, state) if step and step.holds), None)
        if step is None:
            return Chain(steps, False)
        steps.append(state := step)
    return Chain(steps, True)


def _readings(node: Node, state: State) -> Iterator[State | None]:
    """The step as written, then what the loose executor would have made of it."""
    arguments = node.args[1:]
    if arguments and isinstance(branch := arguments[0], Node):
        yield _try(state, module_of(node), _strict_branch(branch, state))
        return
    if state.type is Type.VALUE:  # The figure is the table's own, whatever the loose executor made it.
        closing = claims.stated(state.path, state)
        yield _try(state, module_of(closing), closing.args[1:])
    if node.module.startswith("nth_") and arguments[1] == "1":
        yield _try(state, MODULES[node.module.removeprefix("nth_")], arguments[:1])
    yield _try(state, module_of(node), arguments)
    if (
        len(arguments) == 2
        and (number := re.search(r"\d[\d,]*(\.\d+)?", str(arguments[1])))
        and re.search("greater|less", node.module)
    ):
        yield _try(state, module_of(node), (arguments[0], number[0]))
    if node.module in ("filter_eq", "most_eq", "all_eq"):
        yield _try(state, MODULES[node.module.replace("eq", "contains")], arguments)


def _strict_branch(branch: Node, state: State) -> Arguments | None:
    if state.module == "only":
        lookup = branch.args[0]
        return (
            _naming(state, state.scope.table.column(str(lookup.args[1])))
            if isinstance(lookup, Node) and lookup.args[1]
            else None
        )
    mirror = _follow(branch, state.steps()[0].before)
    return (mirror.steps[-1].path,) if mirror.is_whole else None


def _naming(state: State, column: Column) -> Arguments | None:
    level = int(column.codes[state.rows[0]])
    return (
        None if level == MISSING else (call("eq", call("hop", state.before.path, column.name), column.literal(level)),)
    )


def _try(state: State, module: Module, arguments: Arguments | None) -> State | None:
    try:
        return None if arguments is None else take_step(state, module, arguments)
    except PathError:
        return None


def same_step(gold: State, other: State) -> bool:
    """Whether two steps from one state say the same: "at least 10" may be "more than 9"."""
    return is_variant(gold, other) and _effect(gold) == _effect(other)


def is_variant(gold: State, other: State) -> bool:
    """Whether two steps differ in their literal at most."""

    def family(step: State) -> str:
        return re.sub(r"(greater|less)_eq", r"\1", step.module).replace("contains", "eq")

    return gold.column is other.column and family(gold) == family(other)


def _effect(step: State) -> object:
    if step.module.startswith(("all_", "most_")):
        return select_rows(selection_of(step.path), step.scope.table).tobytes()
    if isinstance(step.result, np.ndarray):
        return step.result.tobytes()
    other = step.path.args[-1]
    if step.before.module == "hop" and isinstance(other, Node):
        return select_rows(other.args[0], step.scope.table).tobytes()
    return step.argument


def perturb(gold: State, rng: random.Random, written: list[State], tries: int = 30) -> State | None:
    """The paper's incorrect step: another module of the same types, or the same module on other inputs.

    It must execute, though it need not be true, and must not be a step that someone wrote for this table.
    """
    state, module = gold.before, MODULES[gold.module]
    siblings = [
        other
        for other in MODULES.values()
        if (other.inputs[0], other.output) == (module.inputs[0], module.output)
        and other.candidates
        and other is not module
    ]
    for _ in range(tries):
        if siblings and rng.random() < 0.5:
            other = rng.choice(siblings)
            step = _try(state, other, gold.path.args[1:] if other.inputs == module.inputs else _draw(gold, other, rng))
        else:
            step = _try(state, module, _draw(gold, module, rng))
        if step and not any(taken.before.path == state.path and same_step(taken, step) for taken in written):
            return step
    return None


def _draw(gold: State, module: Module, rng: random.Random) -> Arguments | None:
    """Plausible inputs: a column of a fitting kind, and a value that the current rows hold in it."""
    state, columns = gold.before, gold.scope.table.columns
    if module.name == "and":
        return _naming(state, rng.choice(columns))
    if module.inputs[0] is Type.VALUE and isinstance(gold.path.args[1], str):
        if state.module == "count" or not state.column:
            return (str(rng.randint(1, len(gold.scope.table))),)
        return (state.column.literal(rng.randrange(len(state.column.texts))),)
    if module.inputs[0] is Type.VALUE:
        namer = state.before.column
        if not namer or not state.column:
            return None
        row = call("filter_eq", ALL_ROWS, namer.name, namer.literal(rng.randrange(len(namer.texts))))
        return (call("hop", row, state.column.name),)
    if len(module.inputs) == 1:
        return ()
    needs_order = not re.search(r"^hop|^(filter|most|all)_(not_)?(eq|contains)$", module.name)
    fitting = [column for column in columns if column.kind is not Kind.TEXT or not needs_order]
    if not fitting:
        return None
    keeps_column = len(module.inputs) == 3 and gold.column in fitting and rng.random() < 0.5
    column = gold.column if keeps_column and gold.column else rng.choice(fitting)
    if len(module.inputs) == 2:
        return (column.name,)
    if module.inputs[2] is Type.ORDINAL:
        return column.name, str(rng.randint(2, 4))
    levels = np.flatnonzero(state.counts(column)).tolist()
    return (column.name, column.literal(rng.choice(levels))) if levels else None
