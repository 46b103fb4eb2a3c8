"""The page about the API is true and complete."""

import re
from pathlib import Path

from tiepoint.engine import Case

PAGE = (Path(__file__).parents[2] / "docs" / "api.md").read_text(encoding="utf-8")


def test_the_examples_run(tmp_path, monkeypatch, capsys, shared_workers):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)), {})
    assert "5 verified matches" in capsys.readouterr().out


def test_every_method_is_listed():
    assert [name for name in vars(Case) if not name.startswith("_") and f"`{name}`" not in PAGE] == []
