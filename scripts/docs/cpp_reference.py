"""Formats the headers of the C++ extension interface as Markdown.

It relies on clang-format's layout: a declaration starts on a new line, and ends with its last line.
Function bodies, private members and `detail` namespaces are omitted.
"""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

INTRODUCTION = """\
# C++ extension interface

This page lists the public declarations that a new model, process or ecosystem uses, with the
comments of their headers. [Adding a model](../how-to/add-a-model.md) and
[Adding a process](../how-to/add-a-process.md) show how they fit together. The headers may change
between minor versions; [the changelog](../../CHANGELOG.md) then gives the steps to follow.
"""
# For each section, patterns of headers. Names after a pattern select among its declarations.
SECTIONS = {
    "Models": ["run/model.hpp", "cli/program.hpp"],
    "Keys": [
        "config/schema.hpp Type Range Key",
        "config/parameter_group.hpp ParameterGroup",
        "config/key_origin.hpp",
    ],
    "Fields": ["fields/field_spec.hpp", "fields/field_registry.hpp", "fields/*field_store.hpp"],
    "Diagnostics": ["diagnostics/registry.hpp", "diagnostics/sink.hpp"],
    "Processes of les": ["physics/process.hpp", "physics/flow_setup.hpp", "physics/flow_state.hpp"],
    "Ecosystems of ocean": [
        "models/ocean/biogeochemistry/reaction_model.hpp Environment Parameter Term",
        "models/ocean/biogeochemistry/ecosystem_spec.hpp EcosystemSpec TracerSpec DiagnosticSpec",
        "models/ocean/biogeochemistry/ecosystem.hpp biology_of",
    ],
    "Schedules": ["exec/schedules/*/contract.hpp"],
    "Spherical harmonic transforms": ["numerics/spherical/transform.hpp"],
}
ESCAPES = {"<": "&lt;", "*": r"\*", "[": r"\["}
COMMENT_OR_LITERAL = re.compile(r"""//.*|/\*.*?\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'""")
TEMPLATE_HEAD = r"(?:template <(?:[^<>]|<[^<>]*>)*>\s+)?"
TYPE_NAME = re.compile(TEMPLATE_HEAD + r"(?:struct|class|enum class|concept) (\w+)")


@dataclass
class Declaration:
    comment: str  # the preceding comments and blank lines
    code: str

    @property
    def name(self) -> str:
        match = TYPE_NAME.match(self.code) or re.search(r"(\w+)(?:\(|\{| =)", self.code)
        return match[1] if match else ""

    @property
    def is_forward(self) -> bool:
        return bool(re.match(TYPE_NAME.pattern + ";", self.code))


def mask_comments(code: str) -> str:
    """Replaces comments and literals by spaces, so that positions stay valid."""
    return COMMENT_OR_LITERAL.sub(lambda match: " " * len(match[0]), code)


def split_declarations(text: str) -> Iterator[Declaration]:
    comment = code = ""
    for line in text.splitlines(keepends=True):
        if not code and not mask_comments(line).strip():
            comment += line
            continue
        code += line
        masked = mask_comments(code).rstrip()
        is_balanced = sum(map(masked.count, "({")) == sum(map(masked.count, ")}"))
        if is_balanced and masked.endswith((";", "}", "public:", "protected:", "private:")):
            yield Declaration(comment, code)
            comment = code = ""


def remove_function_body(code: str) -> str:
    masked = mask_comments(code).rstrip()
    if not masked.endswith("}"):
        return code
    start = masked.rindex("{")
    while masked.count("{", start) != masked.count("}", start):
        start = masked.rindex("{", 0, start)
    initializers = re.search(r"(?<=\))\s+: ", masked[:start])
    return code[: initializers.start() if initializers else start].rstrip() + ";\n"


def format_public_interface(code: str) -> str:
    head = re.match(r"\s*(?:template <[^{]*>\s+)?(struct|class) [^{;]*\{\n", mask_comments(code))
    if not head:
        return remove_function_body(code)
    end = code.rindex("\n", 0, code.rindex("}")) + 1
    is_public, members = head[1] == "struct", ""
    for member in split_declarations(code[head.end() : end]):
        if member.code.rstrip().endswith(":"):
            is_public = member.code.strip() == "public:"
            members += member.code if is_public else ""
        elif is_public:
            members += member.comment + format_public_interface(member.code)
    return code[: head.end()] + members + code[end:]


def format_comment(comment: str) -> str:
    """Converts a comment to Markdown. Its indented lines are preformatted text."""
    text = re.sub(r"^///? ?", "", comment.strip(), flags=re.MULTILINE) + "\n"
    parts = re.split(r"((?:^  .*\n)+)", text, flags=re.MULTILINE)
    for index, part in enumerate(parts):
        if index % 2:
            parts[index] = f"```text\n{textwrap.dedent(part)}```"
            continue
        part = re.sub(r"`[^`]*`|[<*\[]", lambda m: ESCAPES.get(m[0], m[0]), part)
        parts[index] = re.sub(r"(?<=:\n)(?=- )", "\n", part).strip()
    return "".join(f"{part}\n\n" for part in parts if part)


def format_header(path: Path, include: str, names: list[str]) -> str:
    text = re.sub(r"namespace detail \{.*?// namespace detail", "", path.read_text(), flags=re.S)
    preamble, body = re.split(r"^namespace [\w:]+ \{$", text, maxsplit=1, flags=re.MULTILINE)
    body = re.sub(r"^(#|namespace |\} // namespace).*\n", "", body, flags=re.MULTILINE)
    namespace = re.findall(r"^namespace ([\w:]+)", text, re.MULTILINE)[0]
    introduction = format_comment("\n".join(re.findall(r"^//.*", preamble, re.MULTILINE)))
    declarations = [
        declaration
        for declaration in split_declarations(body)
        if (declaration.name in names if names else not declaration.is_forward)
    ]
    if missing := set(names) - {declaration.name for declaration in declarations}:
        raise ValueError(f"{include}: expected declarations of {sorted(missing)}, got none")
    page = f"\n### `{include}`\n\nNamespace `{namespace}`.\n\n{introduction}"
    for declaration in declarations:
        is_documented = "///" in declaration.comment
        if not (is_documented or TYPE_NAME.match(declaration.code)):
            continue
        page += f"#### `{declaration.name}`\n\n{format_comment(declaration.comment)}"
        page += "<!-- skip: generated from the header -->\n"
        page += f"```cpp\n{format_public_interface(declaration.code)}```\n\n"
    return page.rstrip() + "\n"


def format_cpp_reference(directory: Path) -> str:
    """Documents the headers of `SECTIONS`, which are below `directory`."""
    page = INTRODUCTION
    for title, entries in SECTIONS.items():
        page += f"\n## {title}\n"
        for pattern, *names in map(str.split, entries):
            paths = sorted(directory.glob(pattern))
            if not paths:
                raise ValueError(
                    f"SECTIONS: expected a pattern that matches a header, got {pattern}"
                )
            for path in paths:
                page += format_header(path, str(path.relative_to(directory)), names)
    return page
