import os
import re
import runpy
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("plugins/*/*.md")]


def test_the_command_reference_is_current():
    script = runpy.run_path(ROOT / "docs/write_cli_reference.py")
    assert script["PAGE"].read_text("utf-8") == script["reference"]()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_api_page_runs_and_the_mser_method_finds_the_examples(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python-api.md").read_text(), re.S)
    checks = "assert evaluation.overall.map50 > 0.9 and evaluation.overall.f1 > 0.85 and len(found)"
    (tmp_path / "script.py").write_text("\n".join([*blocks, checks]))
    subprocess.run([sys.executable, "script.py"], cwd=tmp_path, check=True)


@pytest.mark.parametrize(("typed", "offered"), [("cro", "crossval"), ("detect --bra", "--brands")])
def test_shell_completion(typed, offered):
    request = {
        "_LOGOCLI_COMPLETE": "complete_bash",
        "COMP_WORDS": f"logocli {typed}",
        "COMP_CWORD": str(len(typed.split())),
    }
    program = shutil.which("logocli", path=sysconfig.get_path("scripts"))
    shown = subprocess.check_output([program], env=os.environ | request, text=True)
    assert shown.split() == [offered]


@pytest.mark.parametrize("command", [[], ["detect"], ["brands", "add"]])
def test_help_shows_no_value_after_a_flag(cli, command):
    shown = cli(*command, "--help").stdout
    assert "--help" in shown and "bool" not in shown.lower()
