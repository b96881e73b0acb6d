"""scripts/docs/build_site.py, on a small manual."""

import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts/docs/build_site.py"
INDEX = "# Manual\n\n## Theory\n\n- [Waves](waves.md)\n"

pytestmark = pytest.mark.skipif(
    not Path("/usr/share/javascript/katex").exists(), reason="Debian's katex is not installed"
)


def build_site(root, files):
    pytest.importorskip("zensical")
    for name, text in files.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text)
    return subprocess.run([sys.executable, SCRIPT, root], capture_output=True, text=True)


def test_equations_are_typeset_and_source_files_become_pages(tmp_path):
    page = "# Waves\n\n$a < b$, `$x$` and [code](../src/wave.cpp).\n\n$$\n\\frac{1}{2}\n$$\n"
    files = {"docs/index.md": INDEX, "docs/waves.md": page, "src/wave.cpp": "int wave_count;"}
    result = build_site(tmp_path, files)
    assert result.returncode == 0, result.stdout + result.stderr
    site = tmp_path / "build/manual/site"
    text = (site / "waves.html").read_text()
    assert text.count('class="katex"') == 2
    assert "<mo>&lt;</mo>" in text
    assert "<code>$x$</code>" in text
    assert 'href="repository/src/wave.cpp.html"' in text
    assert "wave_count" in (site / "repository/src/wave.cpp.html").read_text()


def test_each_kind_of_defect_is_reported(tmp_path):
    files = {
        "README.md": "# Title\n\n[link](docs/waves.md#absent-anchor)\n",
        "docs/index.md": INDEX,
        "docs/waves.md": "# Waves\n\n$\\undefined$ and [link](../absent.txt)\n\n$$\nx = 1\n",
        "docs/unlisted.md": "# Unlisted\n",
    }
    result = build_site(tmp_path, files)
    assert result.returncode == 1
    for expected in (
        "anchor does not exist",
        "Undefined control sequence",
        "expected a file of the repository, got ../absent.txt",
        "a separate $$ block",
        "unlisted.md: expected a list item",
    ):
        assert expected in result.stdout + result.stderr
