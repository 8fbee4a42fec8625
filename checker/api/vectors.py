"""Test vectors: single steps for every rule, and whole runs that take every transition."""

import json
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from importlib.resources import files
from typing import Any

from checker.conformance.naming import AWKWARD_IDS
from model.arguments import checked
from model.files.protocol_loader import ProtocolLike, load_protocol, options_of
from model.handlers import Handlers
from model.parts.step import Step
from model.rings import Ring, arrangements, as_ring, format_ring
from model.runs.execution import Execution
from model.scenario import Scenario
from model.setting import require_plain_ring
from model.system import System
from model.values import fields_of, to_json
from spec import registry
from spec.errors import InputError

FORMAT = "ringcheck-vectors"
VERSION = 1
IDS = (9, 10, 100, 0, 25)  # 9 and 10 compare the other way as text, and 0 is false
DEFAULT_SIZE = 3
MAX_TRANSITIONS = 50_000
_SIZE_FOR_ALL_RULES = 3


def schema() -> str:
    """The JSON Schema of what `make_vectors` returns."""
    return files(__package__).joinpath("vectors.schema.json").read_text()


@checked()
def make_vectors(
    n: int = DEFAULT_SIZE,
    *,
    ids: str | Iterable[int] | None = None,
    protocol: ProtocolLike = registry.DEFAULT,
    options: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """Vectors for every ring of 1 to `n` nodes. A ring of k has the first k of `ids`.

    Without `ids`, small rings of awkward ones follow those of the usual ones.
    """
    loaded, pool = load_protocol(protocol, options), as_ring(IDS if ids is None else ids)
    require_plain_ring(loaded, "vectors")
    if not 1 <= n <= len(pool):
        raise InputError(f"--n must be from 1 to {len(pool)}, the number of --ids, and not {n}.")
    handlers, room = Handlers(loaded), MAX_TRANSITIONS
    steps: dict[str, dict[str, Any]] = {}
    runs: list[dict[str, Any]] = []
    pools = [pool[: max(n, _SIZE_FOR_ALL_RULES)], *(AWKWARD_IDS if ids is None else ())]
    for members in (each[:size] for each in pools for size in range(1, len(each) + 1)):
        for ring in arrangements(members):
            graph = _Graph(handlers, ring, room)
            room -= graph.transitions
            for vector in graph.single_steps():
                steps.setdefault(json.dumps(vector), vector)
            if len(ring) <= n:
                runs += graph.runs()
    handlers.ask_all_again()
    rank = {rule: index for index, rule in enumerate(loaded.rules)}
    return {
        "format": FORMAT,
        "version": VERSION,
        "protocol": {"name": loaded.name, "options": options_of(loaded)},
        "rules": dict(loaded.rules),
        "steps": sorted(steps.values(), key=lambda each: rank.get(each["rule"], len(rank))),
        "runs": runs,
    }


def format_vectors(vectors: Mapping[str, Any]) -> str:
    """The JSON text, with one step or run a line."""
    entries = []
    for key, value in vectors.items():
        if isinstance(value, list):
            text = "[\n" + ",\n".join(f"    {json.dumps(each)}" for each in value) + "\n  ]"
        else:
            text = json.dumps(value)
        entries.append(f"  {json.dumps(key)}: {text}")
    return "{\n" + ",\n".join(entries) + "\n}\n"


def _state(state: object) -> dict[str, Any]:
    return {name: to_json(value) for name, value in fields_of(state).items()}


def _step(step: Step) -> dict[str, Any]:
    assert step.handled
    message, reaction = step.action.message, step.handled.reaction
    return {
        "node": step.action.process,
        "input": {"type": "start"} if message is None else to_json(message),
        "rule": reaction.rule,
        "after": _state(reaction.state),
        "sends": to_json(reaction.sends),
    }


class _Graph:
    """One ring's states, numbered in the order of a breadth-first search."""

    def __init__(self, handlers: Handlers, ring: Ring, room: int) -> None:
        self.ring, self.handlers, self.transitions = ring, handlers, 0
        self.states = [Execution(System(handlers, ring, Scenario()))]
        self.edges: list[list[tuple[Step, int]]] = []
        self.ways_in: list[tuple[int, int]] = [(0, 0)]  # the state and edge on a shortest run
        numbers = {self.states[0].state: 0}
        for source, execution in enumerate(self.states):
            self.edges.append([])
            for step in execution.options():
                self.transitions += 1
                if step.action.choice is not None:
                    raise InputError("a vector has one right answer, and this protocol chooses.")
                if step.bound or self.transitions > room:
                    raise InputError(
                        f"at ring {format_ring(ring)} the vectors pass {MAX_TRANSITIONS:,} "
                        "transitions, or a run grows without bound. Try a smaller --n."
                    )
                after = execution.copy()
                after.take(step)
                target = numbers.setdefault(after.state, len(numbers))
                if target == len(self.states):
                    self.states.append(after)
                    self.ways_in.append((source, len(self.edges[source])))
                self.edges[source].append((step, target))

    def single_steps(self) -> Iterator[dict[str, Any]]:
        for execution, edges in zip(self.states, self.edges, strict=True):
            for step, _ in edges:
                assert step.handled
                vector = _step(step)
                yield {"node": vector["node"], "before": _state(step.handled.before), **vector}
            for id in self.ring:
                state = execution.process(id).state
                if not self.handlers.ask("can_start", id, state):
                    same = _state(state)
                    asked = {"node": id, "before": same, "input": {"type": "start"}}
                    yield {**asked, "rule": None, "after": same, "sends": []}

    def _is_end(self, state: int) -> bool:
        return not any(step.obligatory for step, _ in self.edges[state])

    def _distances_to_an_end(self) -> dict[int, int]:
        import networkx

        backwards: networkx.DiGraph[int] = networkx.DiGraph()
        backwards.add_nodes_from(range(len(self.states)))
        for source, edges in enumerate(self.edges):
            backwards.add_edges_from((target, source) for _, target in edges)
        layers = networkx.bfs_layers(backwards, list(filter(self._is_end, backwards)))
        return {state: distance for distance, layer in enumerate(layers) for state in layer}

    def runs(self) -> Iterator[dict[str, Any]]:
        """Each takes new transitions where it can, and else the shortest way to an end."""
        untaken = [deque(range(len(edges))) for edges in self.edges]
        distance = self._distances_to_an_end()
        for source in range(len(self.states)):
            while untaken[source]:
                path, state = self._path_to(source), source
                while untaken[state] or distance.get(state):
                    targets = [target for _, target in self.edges[state]]
                    if untaken[state]:
                        edge = untaken[state].popleft()
                    else:
                        edge = [*map(distance.get, targets)].index(distance[state] - 1)
                    path.append((state, edge))
                    state = targets[edge]
                yield self._run(path, state)

    def _path_to(self, state: int) -> list[tuple[int, int]]:
        path = []
        while state:
            path.append(self.ways_in[state])
            state = path[-1][0]
        return path[::-1]

    def _run(self, path: list[tuple[int, int]], last: int) -> dict[str, Any]:
        first = self.states[0]
        return {
            "ring": list(self.ring),
            "initial": [_state(first.process(id).state) for id in self.ring],
            "steps": [_step(self.edges[state][edge][0]) for state, edge in path],
            "ended": self._is_end(last),
        }
