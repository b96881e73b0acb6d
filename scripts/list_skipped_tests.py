"""Prints the tests that a CTest run skipped, by reason. The argument is CTest's JUnit report."""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from xml.etree import ElementTree


def find_skipped_tests(report_path: str) -> Iterator[tuple[str, str, int]]:
    """Yields (reason, suite, count) for GoogleTest cases and for the cases in each pytest file."""
    for case in ElementTree.parse(report_path).iter("testcase"):
        name, output = case.attrib["name"], case.findtext("system-out", "")
        if case.attrib["status"] in ("notrun", "disabled"):
            reason = re.search(r"Skipped\n(.+)", output)
            yield reason[1] if reason else "the test is disabled", name.partition(".")[0], 1
        for count, reason_text in re.findall(r"^SKIPPED \[(\d+)\] \S+: (.+)", output, re.MULTILINE):
            yield reason_text, name, int(count)


def main() -> None:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for reason, suite, count in find_skipped_tests(sys.argv[1]):
        counts[reason][suite] += count
    for reason, suites in counts.items():
        print(f"Skipped {suites.total()} tests: {reason}")
        print("  " + ", ".join(f"{suite} ({count})" for suite, count in sorted(suites.items())))


if __name__ == "__main__":
    main()
