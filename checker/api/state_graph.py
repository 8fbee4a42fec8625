"""`state_graph`: one ring's states and steps, as a networkx graph."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

from checker.collector import without_collection
from checker.explore.explicit.whole_graphs import graphs
from model.arguments import checked
from model.files.protocol_loader import ProtocolLike, load_protocol
from model.parts.ring_view import step_taken
from model.parts.step import Step
from model.rings import as_ring, format_ring
from model.runs.execution import Execution
from model.runs.narration import describe_action, describe_state
from model.scenario import Scenario
from spec import registry

if TYPE_CHECKING:
    import networkx

MAX_STATES = 200_000


@checked(Scenario)
@without_collection()
def state_graph(
    ring: str | Iterable[int],
    *,
    protocol: ProtocolLike = registry.DEFAULT,
    options: Mapping[str, Any] | None = None,
    max_states: int = MAX_STATES,
    **conditions: Any,
) -> "networkx.MultiDiGraph[int]":
    """One ring's states, numbered from the initial state 0, with an edge for each step."""
    import networkx

    loaded, scenario = load_protocol(protocol, options), Scenario(**conditions)
    graph = next(graphs(loaded, as_ring(ring), scenario, every_order=False, max_states=max_states))
    graph.system.handlers.ask_all_again()
    result: networkx.MultiDiGraph[int] = networkx.MultiDiGraph(ring=format_ring(graph.system.ring))
    offsets, targets = graph.offsets.tolist(), graph.targets.tolist()
    labels = graph.moves.tolist()
    known: dict[int, dict[str, Any]] = {}  # by label, where that tells what the handler did
    for state, is_end in enumerate(graph.ends.tolist()):
        execution = Execution(graph.system, graph.values(state))
        view, steps = execution.view(), cache(execution.options)
        real = {"states": dict(view.states), "in_flight": view.in_flight}
        result.add_node(state, state=describe_state(execution), end=is_end, **real)
        for edge in range(offsets[state], offsets[state + 1]):
            if (about := known.get(labels[edge])) is None:
                action, _, handled = graph.label(edge)
                about = _about(next(step for step in steps() if step.action == action))
                if handled:
                    known[labels[edge]] = about
            result.add_edge(state, targets[edge], **about)
    return result


def _about(step: Step) -> dict[str, Any]:
    return {
        "action": describe_action(step.action),
        "rule": step.rule or step.kind,
        "step": step_taken(step),
        "chance": (step.handled and step.handled.chance) or 1.0,
    }
