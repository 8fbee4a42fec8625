import pytest

from spec import registry

OWN = '''
from dataclasses import dataclass, field
from spec import ChangRoberts

print("loading")

@dataclass(frozen=True)
class Mine(ChangRoberts):
    """Mine, in [bold]brackets[/bold] \\x1b[31m."""
    patience: int = field(default=3, metadata={"help": "How long."})
'''


def squeezed(text):
    return " ".join(text.split())


def test_it_lists_every_protocol_with_its_assumptions_and_options(cli):
    listed = cli("protocols", "--json").json["protocols"]
    assert sorted(each["name"] for each in listed) == sorted(registry.built_in())
    assert listed[0]["name"] == "chang-roberts"
    result = cli("protocols")
    assert result.status == 0
    for each in listed:
        assert f"\n{each['name']}\n" in f"\n{result.out}"
        assert each["summary"] and each["assumptions"] and each["rules"]
        for text in (each["summary"], *each["assumptions"]):
            assert text in squeezed(result.out)
        assert all(f"-o {option['name']}=" in result.out for option in each["options"])


@pytest.mark.parametrize("name", registry.built_in())
def test_one_name_shows_its_rules(cli, name):
    shown = squeezed(cli("protocols", name).out)
    assert all(f"{rule} {text}" in shown for rule, text in registry.find(name)().rules.items())


def test_the_rules_and_properties_follow_the_options(cli):
    one = cli("protocols", "ring-list", "-o", "saving=single-circuit", "--json").json
    assert list(one["rules"]) == ["start", "compare", "learn"]
    assert "announce-once" in one["not_applicable"] and "announce-once" not in one["properties"]
    saving = next(option for option in one["options"] if option["name"] == "saving")
    assert (saving["value"], saving["default"]) == ("single-circuit", "none")
    assert saving["choices"] == ["none", "append-larger", "single-circuit"]


def test_the_name_may_be_given_as_for_check(cli):
    assert cli("protocols", "--protocol", "Bully").out == cli("protocols", "bully").out


def test_it_describes_a_file_and_keeps_its_text_as_text(cli, tmp_path):
    (path := tmp_path / "mine.py").write_text(OWN)
    shown = cli("protocols", path, "-o", "patience=5").out
    assert "[bold]brackets[/bold]" in shown and "\x1b" not in shown
    assert "-o patience=VALUE  [default: 3]  [now: 5]" in shown
    assert cli("protocols", path, "--json").json["name"] == "Mine"


@pytest.mark.parametrize(
    ("args", "reason"),
    [
        (["buly"], "Did you mean bully?"),
        ([""], "unknown protocol"),
        (["-o", "taming=merge"], "belongs to one protocol"),
        (["bully", "-o", "taming=merge"], "unknown protocol option"),
        (["bully", "--protocol", "lelann"], "name the protocol once"),
        (["missing.py"], "cannot read"),
    ],
)
def test_bad_input_names_its_cause(cli, args, reason):
    result = cli("protocols", *args)
    assert result.status == 2 and reason in result.err and not result.out
