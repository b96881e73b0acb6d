"""Formats the public names of the Python package as Markdown, from their docstrings.

A docstring is Markdown. In a section such as "Args:", each indented `name: text` is a list item.
"""

import ast
import re
from pathlib import Path

INTRODUCTION = """\
# Python API

This page describes every public name of the module `barocline`, from its docstring.
[Using Python](../how-to/python.md) has worked examples.
"""
MAX_SIGNATURE_LENGTH = 88

Definition = ast.ClassDef | ast.FunctionDef


def format_docstring(node: Definition) -> str:
    text = ast.get_docstring(node)
    if not text:
        raise ValueError(f"{node.name}: expected a docstring on a public name, got none")
    text = re.sub(r"^([A-Z]\w+):$", r"**\1**\n", text, flags=re.MULTILINE)
    text = re.sub(r"^ {4}(\*{0,2}\w+): ", r"- `\1`: ", text, flags=re.MULTILINE)
    # Markdown would show an indented paragraph, such as that of "Returns:", as code.
    return re.sub(r"^ {4}( {2})? *", r"\1", text, flags=re.MULTILINE)


def format_signature(name: str, function: ast.FunctionDef) -> str:
    """The parameters with their defaults. The docstrings describe the types."""
    parameters = function.args
    parameters.args = [parameter for parameter in parameters.args if parameter.arg != "self"]
    for node in ast.walk(parameters):
        if isinstance(node, ast.arg):
            node.annotation = None
    text = ast.unparse(parameters)
    if len(name) + len(text) > MAX_SIGNATURE_LENGTH:
        text = "\n    " + re.sub(r", (?![^(]*\))", ",\n    ", text) + ",\n"
    return f"```text\n{name}({text})\n```\n\n"


def format_definition(node: Definition, owner: str = "") -> str:
    name = f"{owner}.{node.name}" if owner else node.name
    text = f"\n{'###' if owner else '##'} `{name}`\n\n"
    if isinstance(node, ast.FunctionDef):
        is_property = "property" in map(ast.unparse, node.decorator_list)
        signature = "Read-only property. " if is_property else format_signature(name, node)
        return f"{text}{signature}{format_docstring(node)}\n"
    methods = {member.name: member for member in node.body if isinstance(member, ast.FunctionDef)}
    if "**Args**" in format_docstring(node):  # otherwise, users do not construct it
        text += format_signature(name, methods["__init__"])
    public_methods = (method for method in methods.values() if not method.name.startswith("_"))
    members = "".join(format_definition(method, name) for method in public_methods)
    return f"{text}{format_docstring(node)}\n{members}"


def find_definition(directory: Path, module: str, name: str) -> Definition | None:
    """Returns None for a variable. A compiled module is represented by its stub file."""
    (path,) = directory.glob(module.replace(".", "/") + ".py*")
    definitions = (
        node for node in ast.parse(path.read_text()).body if isinstance(node, Definition)
    )
    return next((node for node in definitions if node.name == name), None)


def format_python_reference(directory: Path) -> str:
    """Documents the names that barocline/__init__.py below `directory` imports."""
    definitions = [
        definition
        for node in ast.parse((directory / "barocline/__init__.py").read_text()).body
        if isinstance(node, ast.ImportFrom) and node.module
        for alias in node.names
        if (definition := find_definition(directory, node.module, alias.name))
    ]
    definitions.sort(key=lambda node: (node.name != "Simulation", node.name.lower()))
    return INTRODUCTION + "".join(map(format_definition, definitions))
