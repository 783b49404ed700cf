"""The steps that may follow a state: every module that takes its type, with each candidate argument."""

from collections.abc import Iterator

import numpy as np

from murmur_jax.logic.executor import accepts, resolve
from murmur_jax.logic.modules import MODULES, Module
from murmur_jax.logic.state import State
from murmur_jax.logic.syntax import Node
from murmur_jax.logic.values import Type


def take_step(state: State, module: Module, arguments: tuple[Node | str, ...]) -> State:
    """Executes one more step, reusing the state's result."""
    table = state.scope.table
    resolved = [resolve(arg, wanted, module, table) for arg, wanted in zip(arguments, module.inputs[1:], strict=True)]
    column, literal = state.column, ""
    if Type.COLUMN in module.inputs:
        column, literal = resolved[0], "".join(map(str, arguments[1:]))
    elif arguments and isinstance(branch := arguments[0], Node):
        # A second branch either names the row, as `eq { hop ; name }`, or reads another, as `hop { filter }`.
        lookup = next(node for node in branch.walk() if node.module == "hop")
        column = table.column(str(lookup.args[1]))
        chooser = lookup.args[0] if lookup is branch else branch
        literal = str(chooser.args[-1]) if isinstance(chooser, Node) and chooser.args else ""
    elif arguments:
        literal = str(arguments[0])
    result = module.function(state.result, *resolved)
    return State(
        state.scope, Node(module.name, (state.path, *arguments)), module.output, result, state, column, literal
    )


def expand(state: State) -> Iterator[State]:
    """Every step worth scoring. Of a column's filters that keep the same rows, only the first is."""
    seen = set()
    for module in MODULES.values():
        for arguments in (
            module.candidates(state) if module.candidates and accepts(module.inputs[0], state.type) else ()
        ):
            step = take_step(state, module, arguments)
            if isinstance(step.result, np.ndarray):
                selection = (step.type, step.column, hash(step.result.tobytes()))
                if not len(step.result) or selection in seen:
                    continue
                seen.add(selection)
            elif not step.result and not (step.module == "hop" and state.type is Type.ROW):
                continue  # False or without a value. A hop over tied rows has none, and closes as a tie.
            yield step
