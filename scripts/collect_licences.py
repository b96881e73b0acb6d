"""Adds the licences of all third-party code in an unpacked wheel to its metadata directory.

The arguments are that wheel and the conda environment of its libraries.
"""

import json
import re
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path

DEBIAN_PACKAGES = ["libcli11-dev", "libeigen3-dev", "libfmt-dev", "libtomlplusplus-dev"]
DEBIAN_PACKAGES += ["libudunits2-data", "nlohmann-json3-dev"]
PYPI_PACKAGES = ["nanobind", "nvidia-cuda-cccl", "nvidia-cuda-runtime"]
COMMON_LICENCES = Path("/usr/share/common-licenses")
NOTICE = """\
Barocline's own source is under the Apache License 2.0. This wheel contains FFTW, which is under the
GNU General Public License, version 2 or later, so the wheel may be passed on only under version 3
of that licence, with access to the corresponding source. Each directory here has the licence of one
component. conda-forge's recipe for a package of the version below names its source archive.

"""


@dataclass(frozen=True)
class Component:
    name: str
    description: str
    licence_files: list[Path]


def find_conda_components(wheel: Path, prefix: Path) -> Iterator[Component]:
    """Yields the packages of the shared libraries that auditwheel copied, and the C++ library."""
    copies = wheel.glob("*.libs/*")
    copied_names = {re.sub(r"-[0-9a-f]{8}(\.private)?\.", ".", path.name) for path in copies}
    unassigned_names = copied_names | {"libstdc++.a"}
    for record_path in sorted(prefix.glob("conda-meta/*.json")):
        record = json.loads(record_path.read_text())
        names = unassigned_names & {Path(path).name for path in record["files"]}
        if not names:
            continue
        unassigned_names -= names
        files = sorted(Path(record["extracted_package_dir"]).glob("info/licenses/**/*"))
        if "GCC-exception" in record["license"]:
            files += [
                *prefix.glob("share/licenses/gcc-libs/*.EXCEPTION"),
                COMMON_LICENCES / "GPL-3",
            ]
        description = f"{record['version']}, {record['license']}, conda-forge {record['build']}"
        yield Component(record["name"], description, [path for path in files if path.is_file()])
    if unassigned_names:
        sys.exit(f"expected libraries from {prefix} only, got {sorted(unassigned_names)}")


def find_compiled_components() -> Iterator[Component]:
    """Yields what is compiled into the module: header libraries, data and the CUDA runtime."""
    for package in DEBIAN_PACKAGES:
        notice = Path("/usr/share/doc", package, "copyright")
        cited_names = set(re.findall(r"common-licenses/([\w.-]*\w)", notice.read_text()))
        files = [notice, *(COMMON_LICENCES / name for name in sorted(cited_names))]
        yield Component(package, "from the Debian package", files)
    for package in PYPI_PACKAGES:
        paths = distribution(package).files or []
        files = [Path(path.locate()) for path in paths if "license" in path.name.lower()]
        yield Component(package, "from the PyPI package", files)


def main() -> None:
    wheel, prefix = map(Path, sys.argv[1:])
    destination = next(wheel.glob("*.dist-info")) / "licenses/third-party"
    components = [*find_conda_components(wheel, prefix), *find_compiled_components()]
    for component in components:
        if not component.licence_files:
            sys.exit(f"{component.name}: expected a licence file, got none")
        (destination / component.name).mkdir(parents=True)
        for index, path in enumerate(component.licence_files):
            shutil.copyfile(path, destination / component.name / f"{index + 1}-{path.name}")
    lines = [f"{component.name}: {component.description}\n" for component in components]
    (destination / "NOTICE").write_text(NOTICE + "".join(lines))


if __name__ == "__main__":
    main()
