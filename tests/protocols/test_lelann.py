import pytest

from checker import run
from tests.protocols.outcomes import broken, messages


@pytest.mark.parametrize("n", range(1, 6))
def test_it_elects_with_n_squared_messages_whoever_starts(n):
    assert not broken("lelann", n)
    assert messages("lelann", n) == (n * n, n * n)


def test_each_process_collects_every_id():
    final = run("3,8,2,6,5", protocol="lelann", initiators=[2]).final()
    states = [final.process(id).state for id in (3, 8, 2, 6, 5)]
    assert {(state.seen, state.leader) for state in states} == {(frozenset({2, 3, 5, 6, 8}), 8)}


def test_on_unordered_links_a_process_decides_too_early():
    assert broken("lelann", 2, channel="unordered") == {"uniqueness", "maximality", "agreement"}
