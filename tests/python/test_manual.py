"""The code blocks of README.md and docs/: one test for each page."""

import functools
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from fnmatch import fnmatchcase
from pathlib import Path

import manual_pages
import pytest
from manual_pages import contains_excerpt, read_blocks
from program import PROGRAM, make_launcher_prefix, run_barocline

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
SOURCE_PATTERNS = {"cpp": "*.[ch]pp", "cmake": "CMakeLists.txt"}


@functools.cache
def read_sources(language):
    directories = [ROOT / name for name in ("examples", "tests", "src")]
    return [path.read_text() for d in directories for path in d.rglob(SOURCE_PATTERNS[language])]


@functools.cache
def get_keys_by_model():
    _, common, *models = re.split(r"^## ", run_barocline("keys").stdout, flags=re.MULTILINE)
    row = re.compile(r"^\| `([^`]+)`", re.MULTILINE)
    return {text.split()[0].strip("`"): row.findall(common + text) for text in models}


def find_unknown_keys(table, patterns, prefix=""):
    for name, value in table.items():
        key = prefix + name
        if any(p.count(".") == key.count(".") and fnmatchcase(key, p) for p in patterns):
            continue
        if isinstance(value, dict):
            yield from find_unknown_keys(value, patterns, key + ".")
        else:
            yield key


def check_block(block):
    """Checks a block that is neither run nor written to a file."""
    if block.language == "toml":
        table = tomllib.loads(block.code)
        keys_by_model = get_keys_by_model()
        models = [table["model"]] if "model" in table else keys_by_model
        unknown = min((list(find_unknown_keys(table, keys_by_model[m])) for m in models), key=len)
        assert not unknown, f"{block.location}: unknown keys"
    else:
        assert block.language == "text", f"{block.location}: no check for this language"


def run_page(page, directory):
    """Runs the blocks of `page` below `directory`, with the tested programs on the PATH."""
    commands = {"barocline": [PROGRAM], "python": [sys.executable], "python3": [sys.executable]}
    if any(block.is_executed and "mpirun" in block.code for block in read_blocks(page)):
        # An absolute path to the launcher, or the script of the same name would call itself.
        launcher = make_launcher_prefix(1)[:-2]
        commands["mpirun"] = [shutil.which(word) or word for word in launcher]
    for name in ("bin", "page"):
        (directory / name).mkdir()
    for name, command in commands.items():
        script = directory / "bin" / name
        script.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
        script.chmod(0o755)
    return subprocess.run(
        [sys.executable, manual_pages.__file__, page],
        cwd=directory / "page",
        env=os.environ | {"PATH": f"{directory}/bin:{os.environ['PATH']}", "MPLBACKEND": "agg"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
        timeout=600,
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_page(page, tmp_path):
    blocks = [block for block in read_blocks(page) if not block.is_skipped]
    for block in blocks:
        if block.language in SOURCE_PATTERNS:
            assert any(
                contains_excerpt(text, block.code) for text in read_sources(block.language)
            ), f"{block.location}: not an excerpt of a file in examples/, tests/ or src/"
        elif not block.is_executed and not block.file_name:
            check_block(block)
    if any(block.is_executed for block in blocks):
        result = run_page(page, tmp_path)
        assert result.returncode == 0, result.stdout


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("```sh\nfalse\ntrue\n```", "page.md:1: expected exit status 0, got 1"),
        ("```python\n1 / 0\n```", "ZeroDivisionError"),
        ("<!-- exit: 2 -->\n```sh\ntrue\n```", "expected exit status 2, got 0"),
        ("<!-- exit: 1 -->\n```sh\necho a; false\n```\n```text\nb\n```", "does not contain"),
        ("<!-- reduce: a => b -->\n```sh\ntrue\n```", "no block that is run or written"),
        ("```toml\ngrid.nxx = 4\n```", "unknown keys"),
        ('```toml\nmodel = "shell"\ngrid.nx = 4\n```', "unknown keys"),
        ("```cpp\nint undeclared_function();\n```", "not an excerpt"),
        ("```bash\ntrue\n```", "no check for this language"),
    ],
)
def test_runner_rejects_a_wrong_block(text, message, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(text)
    with pytest.raises(AssertionError, match=message):
        test_page(page, tmp_path)
