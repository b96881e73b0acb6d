"""Parses the fenced code blocks of a Markdown page. As a script, runs those of the given page.

docs/how-to/write-the-manual.md describes the conventions.
"""

import os
import re
import shlex
import subprocess
import sys
import tempfile
import textwrap
from dataclasses import dataclass
from pathlib import Path

TOKEN = re.compile(
    r"^ *<!-- (?P<directive>reduce|skip|exit): (?P<argument>[^\n]+?) -->$"
    r"|^ *(?P<fence>```+)(?P<info>[^\n`]*)\n(?P<code>.*?)^ *(?P=fence)$",
    re.MULTILINE | re.DOTALL,
)


@dataclass
class Block:
    location: str
    language: str
    code: str
    file_name: str | None
    is_skipped: bool
    exit_status: int

    @property
    def is_executed(self):
        return self.language in ("sh", "python") and not self.file_name and not self.is_skipped


def read_blocks(page):
    """Returns the blocks of `page` in order, with its `reduce` directives applied."""
    text = page.read_text()
    blocks, reductions, directives = [], [], {}
    for token in TOKEN.finditer(text):
        line_number = text.count("\n", 0, token.start()) + 1
        location = f"{page.name}:{line_number}"
        if token["directive"] == "reduce":
            old, arrow, new = token["argument"].partition(" =>")
            assert arrow, f"{location}: expected 'reduce: OLD => NEW', got {token[0]}"
            reductions.append((location, old, new.strip()))
        elif token["directive"]:
            directives[token["directive"]] = token["argument"]
        else:
            info = re.fullmatch(r'(\w+)(?: title="([^"]+)")?', token["info"])
            assert info, (
                f"{location}: expected a language and optional title, got {token['info']!r}"
            )
            code = textwrap.dedent(token["code"])
            exit_status = int(directives.get("exit", 0))
            blocks.append(
                Block(location, info[1], code, info[2], "skip" in directives, exit_status)
            )
            directives = {}
    used_blocks = [b for b in blocks if b.is_executed or (b.file_name and not b.is_skipped)]
    for location, old, new in reductions:
        assert any(old in block.code for block in used_blocks), (
            f"{location}: no block that is run or written contains {old!r}"
        )
        for block in used_blocks:
            block.code = block.code.replace(old, new)
    return blocks


def run_shell_block(block):
    """Runs `block`, adopts its working directory and environment, and returns its output."""
    with tempfile.NamedTemporaryFile("r") as environment:
        save_environment = shlex.quote(f"env -0 > {shlex.quote(environment.name)}")
        result = subprocess.run(
            ["bash", "-euo", "pipefail", "-c", f"trap {save_environment} EXIT\n{block.code}"],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
            env=os.environ,
        )
        variables = dict(entry.split("=", 1) for entry in environment.read().split("\0") if entry)
    print(result.stdout, flush=True)
    assert result.returncode == block.exit_status, (
        f"{block.location}: expected exit status {block.exit_status}, got {result.returncode}"
    )
    os.environ.clear()
    os.environ.update(variables)
    os.chdir(variables["PWD"])
    return result.stdout


def contains_excerpt(text, excerpt):
    """Whether `text` contains `excerpt`, ignoring white space. `...` or `// ...` is an omission."""
    text, position = "".join(text.split()), 0
    for fragment in re.split(r"(?://)?\.\.\.", "".join(excerpt.split())):
        position = text.find(fragment, position)
        if position < 0:
            return False
        position += len(fragment)
    return True


def run_blocks(blocks):
    """Writes and runs `blocks` in order, starting in the working directory."""
    namespace = {"__name__": "__main__"}
    for block, next_block in zip(blocks, [*blocks[1:], None], strict=True):
        if block.file_name and not block.is_skipped:
            Path(block.file_name).parent.mkdir(parents=True, exist_ok=True)
            Path(block.file_name).write_text(block.code)
        if not block.is_executed:
            continue
        print(f"--- {block.location}", flush=True)
        if block.language == "python":
            exec(compile(block.code, block.location, "exec"), namespace)
            continue
        output = run_shell_block(block)
        if block.exit_status and next_block and next_block.language == "text":
            assert contains_excerpt(output, next_block.code), (
                f"{next_block.location}: the command's output does not contain this text"
            )


if __name__ == "__main__":
    sys.path[0] = ""  # as in an interactive session: a page can import the files that it writes
    run_blocks(read_blocks(Path(sys.argv[1])))
