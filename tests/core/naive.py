"""A slow, plain search with networkx. It shares the handlers with the product, and nothing else."""

from typing import NamedTuple

import networkx as nx

from spec import Elected, Election, Setup


class Node(NamedTuple):
    state: object
    inbox: tuple = ()
    involved: bool = False
    declared: bool = False
    issued: bool = False
    announced: bool = False


class Naive:
    def __init__(self, protocol, ring, fifo=True, max_link=99):
        self.protocol, self.ring, self.fifo, self.max_link = protocol, ring, fifo, max_link
        self.start = tuple(Node(protocol.initial(id, Setup())) for id in ring)
        self.graph, self.cut, self.finite = nx.MultiDiGraph(), set(), {}
        self.graph.add_node(self.start)
        self.depth, queue = {self.start: 0}, [self.start]
        for state in queue:
            for name in self._wrong_now(state) | (
                self._wrong_at_end(state) if self.is_end(state) else set()
            ):
                self._found(name, self.depth[state])
            for at, message in self._inputs(state):
                after, sent, broken = self._step(state, at, message)
                for name in broken:
                    self._found(name, self.depth[state] + 1)
                if max(len(node.inbox) for node in after) > max_link:
                    self.cut.add(state)
                    continue
                self.graph.add_edge(state, after, duty=message and (at, message), sent=sent)
                if after not in self.depth:
                    self.depth[after] = self.depth[state] + 1
                    queue.append(after)
        self.stems = self._stems()

    def _found(self, name, length):
        self.finite[name] = min(length, self.finite.get(name, length))

    def _inputs(self, state):
        for at, node in enumerate(state):
            if self.protocol.can_start(self.ring[at], node.state):
                yield at, None
            for message in set(node.inbox[:1] if self.fifo else node.inbox):
                yield at, message

    def _step(self, state, at, message):
        me, node, top = self.ring[at], state[at], max(self.ring)
        inbox = list(node.inbox)
        if message is None:
            reaction = self.protocol.start(me, node.state)
        else:
            inbox.remove(message)
            reaction = self.protocol.receive(me, node.state, message)
        announcements = sum(isinstance(sent, Elected) for sent in reaction.sends)
        leads = reaction.state.leader == me
        broken = set()
        if announcements + node.announced > 1:
            broken.add("announce-once")
        if message == Election(me) and me != top:
            broken.add("no-smaller-return")
        wins = me == top and (leads or announcements)
        if message == Election(top) and message not in reaction.sends and not wins:
            broken.add("max-never-suppressed")
        nodes = list(state)
        nodes[at] = Node(
            reaction.state,
            tuple(inbox),
            True,
            node.declared or leads,
            node.issued or (announcements > 0 and not isinstance(message, Elected)),
            node.announced or announcements > 0,
        )
        onward = (at + 1) % len(nodes)
        queued = nodes[onward].inbox + reaction.sends
        nodes[onward] = nodes[onward]._replace(
            inbox=queued if self.fifo else tuple(sorted(queued, key=repr))
        )
        return tuple(nodes), len(reaction.sends), broken

    def is_end(self, state):
        quiet = not any(node.inbox for node in state)
        return quiet and (any(node.involved for node in state) or not any(self._inputs(state)))

    def _wrong_now(self, state):
        leaders = [node.state.leader for node in state]
        recorded = set(leaders) - {None}
        failures = {
            "uniqueness": sum(a == b for a, b in zip(leaders, self.ring, strict=True)) > 1,
            "maximality": recorded - {max(self.ring)},
            "agreement": len(recorded) > 1,
            "announce-once": sum(node.issued for node in state) > 1,
        }
        return {name for name, fails in failures.items() if fails}

    def _wrong_at_end(self, state):
        leaders = {node.state.leader for node in state}
        failures = {
            "termination": not any(node.declared for node in state),
            "agreement": None in leaders or len(leaders) > 1,
            "flag-reset": any(node.state.participant for node in state),
            "announce-once": not all(node.announced for node in state),
        }
        return {name for name, fails in failures.items() if fails}

    def _stems(self):
        """For each property, the fewest steps to a state that fails it on a fair cycle."""
        stems, whole = {}, self.graph.subgraph(set(self.graph) - self.cut).copy()
        for component in nx.strongly_connected_components(whole):
            edges = [e for e in whole.out_edges(component, data="duty") if e[1] in component]
            due = [{step for step in self._inputs(state) if step[1]} for state in component]
            if edges and set.intersection(*due) <= {duty for *_, duty in edges}:
                for state in component:
                    for name in self._wrong_at_end(state) | {"termination"}:
                        stems[name] = min(self.depth[state], stems.get(name, 10**9))
        return stems

    def counts(self):
        """Maximal runs, and the least and most messages on the way to an end."""
        runs, totals = {}, {}
        for state in reversed(list(nx.topological_sort(self.graph))):
            edges = list(self.graph.out_edges(state, data="sent"))
            runs[state] = sum(runs[after] for _, after, _ in edges) or 1
            totals[state] = {sent + rest for _, after, sent in edges for rest in totals[after]}
            totals[state] |= {0} if self.is_end(state) else set()
        return runs[self.start], (min(totals[self.start]), max(totals[self.start]))
