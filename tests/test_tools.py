import pytest

from tests import tools

OUTCOMES = {"true": pytest.fail.Exception, "": pytest.skip.Exception}


@pytest.mark.parametrize("find", [tools.tool, tools.library])
@pytest.mark.parametrize("ci", OUTCOMES)
def test_a_missing_tool_is_a_failure_only_in_ci(monkeypatch, ci, find):
    monkeypatch.setenv("CI", ci)
    with pytest.raises((*OUTCOMES.values(),), match="needs no_such_tool") as raised:
        find("no_such_tool")
    assert raised.type is OUTCOMES[ci]
