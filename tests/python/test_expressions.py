"""Random expressions, evaluated by the program and by Python's parser with its math module."""

import ast
import math
import operator
import random

import numpy as np
import pytest
from program import read_variables, run_barocline

UNARY_FUNCTIONS = "sin cos tan asin acos atan sinh cosh tanh exp log log10 sqrt floor erf"
FUNCTIONS = {name: getattr(math, name) for name in UNARY_FUNCTIONS.split()} | {
    "abs": abs,
    "sign": lambda a: (a > 0) - (a < 0),
    "bump": lambda a: math.cos(math.pi * a / 2) ** 2 if abs(a) < 1 else 0,
    "atan2": math.atan2,
    "mod": operator.mod,
    "min": min,
    "max": max,
    "hypot": math.hypot,
}
ARGUMENT_COUNTS = {"atan2": 2, "mod": 2, "min": 2, "max": 3, "hypot": 3}
OPERATORS = "+ - * / ^ + - * / ^ < <= > >= == != && ||"
PYTHON_OPERATORS = {"^": "**", "&&": "and", "||": "or"}


def generate_expression(generator, depth):
    """Returns the same tokens in both syntaxes, with few parentheses so that precedence matters."""
    if depth == 0:
        leaf = generator.choice(["i", "j", "lon", "pi", "0.0", "0.5", "2.0", "3.0", "1.25e0"])
        return leaf, leaf
    (a, python_a), (b, python_b), (c, python_c) = operands = [
        generate_expression(generator, generator.randrange(depth)) for _ in range(3)
    ]
    kind = generator.randrange(10)
    if kind == 0:
        return f"-{a}", f"-{python_a}"
    if kind == 1:
        return f"({a})", f"({python_a})"
    if kind == 2:
        return f"({a} ? {b} : {c})", f"({python_b} if {python_a} else {python_c})"
    if kind in (3, 4):
        name = generator.choice(list(FUNCTIONS))
        arguments = zip(*operands[: ARGUMENT_COUNTS.get(name, 1)], strict=True)
        return tuple(f"{name}({', '.join(texts)})" for texts in arguments)
    symbol = generator.choice(OPERATORS.split())
    return f"{a} {symbol} {b}", f"{python_a} {PYTHON_OPERATORS.get(symbol, symbol)} {python_b}"


class ConvertToFloat(ast.NodeTransformer):
    """Makes `and` and `or` return 0 or 1, and every result a float, so that -0.0 exists."""

    def visit(self, node):
        node = self.generic_visit(node)
        if isinstance(node, ast.BoolOp):
            node = ast.Call(ast.Name("bool", ast.Load()), [node], [])
        if isinstance(node, ast.Call | ast.Compare | ast.BinOp):
            node = ast.Call(ast.Name("float", ast.Load()), [node], [])
        return node


def evaluate_in_python(text, perturbation=0.0):
    tree = ast.fix_missing_locations(ConvertToFloat().visit(ast.parse(text, mode="eval")))
    code = compile(tree, text, "eval")
    names = FUNCTIONS | {"pi": math.pi, "float": lambda value: float(value) * (1 + perturbation)}
    return np.array(
        [
            [eval(code, names, {"i": float(i), "j": float(j), "lon": i + 0.5}) for i in range(6)]
            for j in range(5)
        ]
    )


def generate_well_conditioned_cases(seed, count):
    generator, cases = random.Random(seed), {}
    while len(cases) < count:
        text, python_text = generate_expression(generator, 5)
        try:
            expected = evaluate_in_python(python_text)
            perturbed = evaluate_in_python(python_text, 1e-15)
        except (ArithmeticError, TypeError, ValueError):
            continue  # The value is infinite, complex or undefined somewhere.
        if abs(expected).max() < 1e12 and np.allclose(perturbed, expected, 1e-11, 1e-11):
            cases[text] = expected
    return cases


@pytest.mark.parametrize("seed", range(4))
def test_random_expressions_match_python(tmp_path, seed):
    cases = generate_well_conditioned_cases(seed, 250)
    (tmp_path / "case.toml").write_text(
        'model = "ocean"\n'
        "grid = { nx = 6, ny = 5, nz = 2 }\n"
        "domain = { x = [0, 6], y = [40, 45], depth = 40 }\n"
        "time.end = 0\n"
        + "".join(f'tracers.c{index}.initial = "{text}"\n' for index, text in enumerate(cases))
    )
    result = run_barocline("run", "case.toml", "--out", "out", "--threads", 1, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    fields = read_variables(tmp_path / "out" / "fields.nc")
    for index, (text, expected) in enumerate(cases.items()):
        np.testing.assert_allclose(fields[f"c{index}"][0, 0], expected, 1e-10, 1e-10, err_msg=text)
