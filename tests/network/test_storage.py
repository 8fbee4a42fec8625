import json
import os
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from checker.network.server import Network
from checker.network.storage import Storage
from model.files.codec import Codec
from model.files.protocol_loader import load_protocol
from model.system import System
from spec import ChangRoberts, InputError, ProtocolError
from tests.network.conftest import ROOT

SAMPLE = Path(__file__).with_name("storage-version-1.json").read_text()


def opened(path, ring=(3, 8, 2), version=0, first_boot=False):
    network = Network(System(load_protocol("fenced-ring"), ring), {}, version=version)
    return Storage(path, network, 8, first_boot)


@pytest.fixture
def path(tmp_path):
    (tmp_path / "8.json").write_text(SAMPLE)
    return tmp_path / "8.json"


def test_the_stored_sample_opens_and_is_what_this_release_writes(path):
    assert opened(path).value == 1
    opened(fresh := path.with_name("fresh.json"), first_boot=True).store(1)
    assert fresh.read_text() == SAMPLE


def test_a_write_that_fails_half_way_leaves_the_old_value(path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(InputError, match="No space"):
        patch.setattr(os, "fsync", full)
        opened(path).store(2)
    assert opened(path).value == 1
    opened(path).store(2)
    assert (opened(path).value, list(path.parent.iterdir())) == (2, [path])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "damaged"),
        (SAMPLE[:-9], "damaged"),
        ("[1]", "not stable storage"),
        (SAMPLE.replace('"value"', '"lost"'), "damaged"),
        (SAMPLE.replace('"version": 1', '"version": 2'), "has version 2"),
        (SAMPLE.replace('"node": 8', '"node": 3'), "the storage of 3"),
        (SAMPLE.replace("fenced-ring", "epochs"), "under epochs"),
        *(
            (SAMPLE.replace('"value": 1', f'"value": {value}'), "cannot have stored")
            for value in ("null", "[]", "-1", '"1"')
        ),
    ],
)
def test_storage_that_cannot_be_trusted_is_refused_and_kept(path, text, words):
    path.write_text(text)
    with pytest.raises(InputError, match=words):
        opened(path)
    assert path.read_text() == text


@pytest.mark.parametrize(
    ("protocol", "options", "node", "good", "bad"),
    [
        ("fenced-ring", {}, "resource", [0, 7], [None, (), -1, True]),
        ("fenced-ring", {"stable-storage": False}, 8, [None], []),
        ("fenced-ring", {}, 8, [0, 7], [None]),
        ("epochs", {}, 8, [1, 2], [None, (), -1, 0]),
        (ROOT / "examples/raft_vote.py", {}, 8, [(0, None), (2, 3)], [None, (), -1]),
    ],
)
def test_each_protocol_takes_back_only_what_it_can_store(
    tmp_path, protocol, options, node, good, bad
):
    network = Network(System(load_protocol(protocol, options), (3, 8, 2)), {})
    writer = Storage(path := tmp_path / "s.json", network, node, first_boot=True)
    for value in good:
        writer.store(value)
        assert Storage(path, network, node).value == value
    for value in bad:
        writer.store(value)
        with pytest.raises(InputError, match="cannot have stored"):
            Storage(path, network, node)


@pytest.mark.parametrize("command", ["node 8 --ports {} --resource {}", "resource --port {}"])
def test_a_first_boot_is_told_from_a_lost_file(lab, path, command):
    words = command.format(lab.port(), lab.port()).split()
    words += ["--ring", "3,8,2", "--protocol", "fenced-ring", "--storage"]
    lost, again = lab.run(*words, "mistyped.json"), lab.run(*words, path, "--first-boot")
    assert lost.returncode == 2 and "add --first-boot" in lost.stderr
    assert again.returncode == 2 and "no first boot" in again.stderr
    assert (list(lab.folder.glob("*.json")), path.read_text()) == ([path], SAMPLE)


def test_a_version_names_one_membership_and_never_goes_back(path):
    with pytest.raises(InputError, match="a higher number for others"):
        opened(path, ring=(3, 8))
    opened(path, ring=(3, 8), version=1).store(1)
    with pytest.raises(InputError, match="from membership 1"):
        opened(path)


class Colour(Enum):
    RED = 1


@dataclass(frozen=True)
class Box:
    inside: object


class Boxes(ChangRoberts):
    pass


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text() | st.binary() | st.just(Colour.RED),
    lambda inner: st.builds(Box, inner) | st.frozensets(inner) | st.lists(inner).map(tuple),
    max_leaves=8,
)


@settings(max_examples=60)
@given(values)
def test_values_read_back_equal(value):
    codec = Codec(Boxes())
    assert codec.decode(json.loads(json.dumps(codec.encode(value)))) == value


def test_a_class_that_the_protocol_does_not_have_is_neither_written_nor_built():
    with pytest.raises(ProtocolError, match="import the class Box"):
        Codec(ChangRoberts()).encode(Box(1))
    with pytest.raises(ValueError, match="Box"):
        Codec(ChangRoberts()).decode(Codec(Boxes()).encode(Box(1)))
