"""For each path on standard input, prints a line of JSON with the functions that `ast` finds in it."""

import ast
import json
import sys

for path in sys.stdin.read().splitlines():
    try:
        with open(path, "rb") as file:
            tree = ast.parse(file.read())
    except (SyntaxError, ValueError):
        continue
    functions = [
        [node.name, min(part.lineno for part in [node, *node.decorator_list]), node.end_lineno]
        for node in ast.walk(tree)
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef))
    ]
    print(json.dumps([path, functions]))
