"""The docs' commands: those in `sh` blocks are run, and those in `console` blocks, which need more, are composed."""

import re
import shlex
from pathlib import Path

import pytest

from rawsense.entry.cli import dispatch

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def commands(page, language):
    blocks = re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.S)
    lines = "".join(blocks).replace("\\\n", " ").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("rawsense ")]


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if commands(page, "sh")], ids=lambda page: page.name)
def test_commands_run(cli, page, tmp_path):
    for words in commands(page, "sh"):
        short = ["trainer.epochs=1"] if words[0] in ("train", "reproduce") else []
        placed = [word.replace("=runs/", f"={tmp_path}/").replace("tests/", f"{ROOT}/tests/") for word in words]
        cli(*placed, *short, env={"RAWSENSE_DATA": str(tmp_path / "no data")})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_other_commands_compose_and_links_hold(page):
    for words in commands(page, "console"):
        if not any(word.startswith(("run=", "--config-dir")) for word in words):
            assert dispatch([*words, "--cfg", "job"]) == 0
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists()
