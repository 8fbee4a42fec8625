"""`conform --protocol` with any built-in protocol or a user's file, and own properties."""

import sys
from pathlib import Path

import pytest

from checker import InputError, check, conform
from checker.report.conformance import as_text, report
from spec import Elected, always, at_end, each_step, message_bound, sometimes
from tests.conformance import edits as e

ROOT = Path(__file__).parents[2]


@pytest.fixture
def serving(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    return lambda *words: [sys.executable, Path(__file__).with_name("any_protocol.py"), *words]


@pytest.mark.parametrize(
    ("protocol", "n"),
    [
        ("peterson", 4),
        ("lelann", 3),
        ("franklin", 3),
        ("hirschberg-sinclair", 2),
        ("epochs", 3),
        ("fenced-ring", 2),
    ],
)
def test_a_faithful_node_keeps_the_rules(serving, protocol, n):
    found = conform(serving(protocol), protocol=protocol, n=n, strict=True)
    assert (found.verdict, found.variant, found.warnings) == ("holds", protocol, {})
    assert "chang" not in as_text(report(found)).lower()


def test_a_users_file_serves_as_the_standard(serving):
    file = ROOT / "examples" / "my_ring.py"
    assert conform(serving(file), protocol=file, n=3, strict=True)


@pytest.mark.parametrize(
    ("protocol", "options", "conditions"),
    [
        ("peterson", {}, {"faults": "loss"}),
        ("franklin", {}, {"faults": "loss"}),
        ("fenced-ring", {"majority": False}, {"faults": "partition"}),
    ],
)
def test_it_fails_where_the_protocol_does(serving, protocol, options, conditions):
    words = [f"{name}={value}" for name, value in options.items()]
    common = {"protocol": protocol, "options": options, "ring": [1, 2], **conditions}
    found, model = conform(serving(protocol, *words), **common, dead="none"), check(**common)
    assert model.traces
    assert found.traces.keys() == model.traces.keys() & set(found.settings.claims)


def test_what_a_node_stores_comes_back_after_a_crash(serving):
    found = conform(
        serving("fenced-ring"), protocol="fenced-ring", ring=[1], faults="crash,recover"
    )
    asked = "\n".join("\n".join(x.transcript()) for x in found.system.protocol.oracle.histories)
    assert found.variant == "fenced-ring"
    assert '{"type":"recover","msg_id":3,"stable":1}' in asked


def test_an_anonymous_node_is_handed_its_draws(serving, tmp_path):
    found = conform(serving("itai-rodeh", "values=2"), protocol="itai-rodeh")
    assert found
    assert "first 1 draw" in found.scope
    source = (ROOT / "spec" / "itai_rodeh.py").read_text()
    (tmp_path / "no_clash.py").write_text(source.replace("dirty=True", "dirty=False"))
    assert "uniqueness" in conform(serving(tmp_path / "no_clash.py"), protocol="itai-rodeh").traces


def test_a_right_node_with_an_algorithm_of_its_own_is_not_scolded(serving):
    found = conform(serving("peterson"), n=4)
    assert (found.verdict, found.warnings) == ("holds", {})
    assert "leaves the standard rules" not in as_text(report(found))


@always
def no_announcement_of_ten(ring):
    return all(each.message != Elected(10) for each in ring.in_flight)


@each_step
def one_send_a_step(before, step, after):
    return len(step.sends) <= 1


@at_end
def nobody_takes_part(ring):
    return not any(state.participant for state in ring.states.values())


@always
def no_long_phase(ring):
    return all(state.phase < 3 for state in ring.states.values())


@sometimes
def three_in_flight(ring):
    return len(ring.in_flight) == 3


@message_bound
def linear(n):
    return 2 * n


OWN = (
    no_announcement_of_ten,
    one_send_a_step,
    nobody_takes_part,
    no_long_phase,
    three_in_flight,
    linear,
)


@pytest.mark.parametrize("changes", [(), e.RENAMED])
def test_own_properties_read_the_status_and_the_messages(edited, changes):
    found = conform(edited(*changes), n=3, properties=OWN)
    verdicts = [found.properties[each.name].verdict for each in OWN]
    assert verdicts == ["violated", "holds", "holds", "not-checked", "holds", "violated"]
    assert 'add "phase"' in found.properties["no_long_phase"].reason


def test_what_a_property_cannot_read_is_no_pass(serving):
    found = conform(serving("peterson"), n=2, properties=no_announcement_of_ten)
    assert found.verdict == "inconclusive"
    assert conform(serving("peterson"), n=2, properties=OWN[0], skip="no_announcement_of_ten")


def test_skip_leaves_a_property_out(edited):
    found = conform(edited("= id, False", "= id, True"), n=2, skip="flag-reset")
    assert found
    assert found.scope.endswith("leaving out flag-reset")
    with pytest.raises(InputError, match="Did you mean flag-reset"):
        conform(edited(), skip="flag-rest")
