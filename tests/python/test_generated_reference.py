"""The pages of docs/reference that scripts/update-reference writes."""

import subprocess
import sys
from pathlib import Path

from program import PROGRAM

ROOT = Path(__file__).parents[2]


def test_generated_pages_are_up_to_date(tmp_path):
    script = ROOT / "scripts/docs/generate_reference.py"
    subprocess.run([sys.executable, script, PROGRAM, tmp_path], check=True)
    pages = sorted(tmp_path.iterdir())
    assert len(pages) == 4
    for page in pages:
        stored_text = (ROOT / "docs/reference" / page.name).read_text()
        assert stored_text == page.read_text(), f"{page.name}: run scripts/update-reference"
