"""Checks that includes point only up the table of directories in docs/architecture.md."""

import re
import sys
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

ROOT = Path(__file__).parent.parent
SOURCE_SUFFIXES = {".cpp", ".hpp", ".cu", ".cuh"}
# For each pattern of library headers, the only directory that may include them.
LIBRARY_DIRECTORIES = {
    r"cuda\w*\.h|cufft\w*\.h|cub/.*": "exec/cuda",
    r"mpi[\w-]*\.h": "parallel/backends",
}


def find_layer(path: Path, layers: list[str]) -> tuple[int, Path] | None:
    """Returns the row index and the directory of the layer that contains `path`."""
    for row_index, pattern in enumerate(layers):
        directory = Path(*path.parts[: len(Path(pattern).parts)])
        if fnmatch(directory.as_posix(), pattern) and directory != path:
            return row_index, directory
    return None


def check_include(path: Path, header: str, layers: list[str]) -> Iterator[str]:
    if header.startswith("barocline/"):
        own_layer = find_layer(path, layers)
        layer = find_layer(Path(header).relative_to("barocline"), layers)
        if not layer or not own_layer or (layer[0] >= own_layer[0] and layer != own_layer):
            yield f"{path}: expected a header of its own or an earlier layer, got {header}"
    for pattern, directory in LIBRARY_DIRECTORIES.items():
        is_cuda_schedule = path.is_relative_to("exec/schedules") and path.suffix == ".cuh"
        if re.fullmatch(pattern, header) and not (
            path.is_relative_to(directory) or is_cuda_schedule
        ):
            yield f"{path}: only {directory} may include {header}"


def find_violations(root: Path) -> Iterator[str]:
    table = (root / "docs/architecture.md").read_text()
    layers = re.findall(r"^\| `([a-z/*]+)/` \|", table, re.MULTILINE)
    source_root = root / "src/barocline"
    for file in sorted(path for path in source_root.rglob("*") if path.suffix in SOURCE_SUFFIXES):
        path = file.relative_to(source_root)
        if find_layer(path, layers) is None:
            yield f"{path}: its directory is not in the table"
            continue
        includes = re.findall(r'^\s*#\s*include\s*(["<])([^">]+)', file.read_text(), re.MULTILINE)
        for delimiter, header in includes:
            if delimiter == '"' or ".." in header:
                yield f"{path}: expected an include of the form <barocline/...>, got {header}"
            yield from check_include(path, header, layers)


if __name__ == "__main__":
    violations = find_violations(Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT)
    sys.exit("\n".join(violations) or None)
