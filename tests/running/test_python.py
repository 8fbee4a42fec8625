import pytest

from checker import InputError, check, run, save_trace


def test_an_integer_is_a_size_as_on_the_command_line(cli):
    document = cli("run", "--n", 5, "--seed", 3, "--json").json
    assert list(run(5, seed=3).ring) == document["trace"]["ring"]
    with pytest.raises(InputError, match="n is 0"):
        run(0)


def test_only_a_trace_can_be_saved(tmp_path):
    result = check(2)
    for other in (result, result.properties["uniqueness"].trace):
        with pytest.raises(InputError, match="needs a trace"):
            save_trace(other, tmp_path / "trace.json")
    assert not list(tmp_path.iterdir())
