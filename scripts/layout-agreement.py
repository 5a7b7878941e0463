"""Compares `globgrep outline` with a real grammar, and fails below 95%.

    pip install tree-sitter tree-sitter-kotlin
    python3 scripts/layout-agreement.py kotlin DIRECTORY...

A function agrees if it has the right name on the right line, and the right last line within one. Functions without a body are
left out, and so are files that the grammar cannot parse. After `npm run build:small`, it tests the layout alone in every language.
"""

import importlib
import json
import re
import subprocess
import sys
from pathlib import Path

from tree_sitter import Language, Parser

GOAL = 95
MAX_FILES = 1500
COMMAND = ["node", Path(__file__).parent.parent / "dist/cli/main.js", "outline", "--json"]

# The endings of each language's files, and the kinds of node that are functions.
LANGUAGES = {
    "kotlin": ("kt", "function_declaration"),
    "swift": ("swift", "function_declaration init_declaration"),
    "lua": ("lua", "function_declaration assignment_statement field"),
    "elixir": ("ex exs", "call"),
    "bash": ("sh", "function_definition"),
    "scala": ("scala", "function_definition"),
    "dart": ("dart", "function_signature"),
    "sql": ("sql", "create_function create_table create_view"),
    "typescript": ("ts", "function_declaration method_definition"),
    "tsx": ("tsx", "function_declaration method_definition"),
    "javascript": ("js mjs", "function_declaration method_definition"),
    "python": ("py", "function_definition"),
    "go": ("go", "function_declaration method_declaration"),
    "rust": ("rs", "function_item"),
    "java": ("java", "method_declaration constructor_declaration"),
    "c": ("c", "function_definition"),
    "cpp": ("cc cpp", "function_definition"),
    "c_sharp": ("cs", "method_declaration constructor_declaration"),
    "ruby": ("rb", "method singleton_method"),
    "php": ("php", "function_definition method_declaration"),
}


def grammar(language):
    module = importlib.import_module(f"tree_sitter_{'typescript' if language == 'tsx' else language}")
    return Language(getattr(module, f"language_{language}", getattr(module, "language", None))())


def name_and_last(language, node):
    """The node of a function's name and the node that ends it, or None."""
    field, children = node.child_by_field_name, node.named_children
    if node.type == "assignment_statement":
        is_function = children[-1].named_children[0].type == "function_definition"
        return is_function and (children[0].named_children[0], node)
    if node.type == "field":
        return field("value").type == "function_definition" and (field("name"), node)
    if language == "elixir":
        if field("target").text not in (b"def", b"defp", b"defmacro", b"defmacrop") or len(children) < 2:
            return None
        head = children[1].named_children[0]
        head = head.child_by_field_name("left") if b" when " in head.text.replace(b"\n", b" ") else head
        return head and b"unquote" not in head.text[:8] and (head.child_by_field_name("target") or head, node)
    if language == "dart":
        body = (node.parent if node.parent.type == "method_signature" else node).next_named_sibling
        return body and body.type == "function_body" and (field("name"), body)
    if language == "sql":
        return next((child, node) for child in children if child.type == "object_reference")
    if language in ("c", "cpp"):
        name = node
        while name.child_by_field_name("declarator") or name.type == "reference_declarator":
            name = name.child_by_field_name("declarator") or name.named_children[-1]
        return name, node
    has_body = field("body") or language in ("lua", "ruby") or any(child.type == "function_body" for child in children)
    return has_body and (field("name"), node)


def last_line(node):
    """Some grammars take in the comments and blank lines that follow."""
    while node.children and (last := [child for child in node.children if "comment" not in child.type and child.text.strip()]):
        node = last[-1]
    return node.start_point[0] + node.text.rstrip().count(b"\n") + 1


def functions(language, root):
    kinds, stack = LANGUAGES[language][1].split(), [root]
    while stack:
        node = stack.pop()
        stack.extend(node.named_children)
        if node.type in kinds and (found := name_and_last(language, node)) and found[0]:
            name = found[0].text.decode(errors="replace")
            if name[0] in "`'\"":
                name = name[1:-1]
            elif language != "bash" and re.search(r"\w", name):
                name = re.split(r"[.:~\[]", name.rstrip("]"))[-1].strip("'\"")
            yield " ".join(name.split()), found[0].start_point[0] + 1, last_line(found[1])


def main(language, *directories):
    parser = Parser(grammar(language))
    endings = LANGUAGES[language][0].split()
    paths = sorted(str(path) for top in directories for ending in endings for path in Path(top).rglob(f"*.{ending}") if path.is_file())
    paths = paths[:: len(paths) // MAX_FILES + 1]
    total = wrong = 0
    for line in subprocess.run([*COMMAND, *paths], stdout=subprocess.PIPE, check=False).stdout.splitlines():
        result = json.loads(line)
        root = parser.parse(Path(result["path"]).read_bytes()).root_node
        if root.has_error:
            continue
        found = {(each["name"], each["line"]): each["endLine"] for each in result["definitions"]}
        for name, first, last in functions(language, root):
            total += 1
            if abs(found.get((name, first), -9) - last) > 1:
                wrong += 1
                if wrong % 10 == 1:
                    print(f"{result['path']}:{first}: {name} to {last}, but {found.get((name, first))}")
    percent = 100 - 100 * wrong / total
    print(f"{language}: {percent:.1f}% of {total} functions agree")
    return percent < GOAL


sys.exit(main(*sys.argv[1:]))
