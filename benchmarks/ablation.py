"""Find the parts of the rules that serve few answers or none.

uv run python -m benchmarks.ablation [FILE ...] [--only MODULE ...]

Each alternative of each pattern, and each word of the English lists, is taken out in turn. It is
listed if that changes the label or the sureness of fewer than three answers, out of those in
benchmarks/data, the files given and the tests' cases.
"""

import argparse
import ast
import re
import sys
import tomllib
from collections.abc import Iterator
from copy import deepcopy
from itertools import islice
from pathlib import Path
from types import CodeType
from typing import Any
from unittest.mock import patch

from benchmarks import accuracy
from persona_bias.scorers.rules import reader
from tests.scorers.rules.test_cases import CASES

ENOUGH = 3
_SLOT = "\ue000"  # Stands for an f-string's field while the pattern around it is cut up.
_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]])*\]|\((?:\?(?:P<\w+>|<?[=!]|-?\w*:))?|[|)]")

Words = dict[str, dict[str, str]]


def alternatives(pattern: str) -> Iterator[tuple[str, str]]:
    """Each alternative at any depth, and the pattern without it."""
    groups: list[list[tuple[int, int]]] = [[(0, 0)]]
    for token in _TOKEN.finditer(f"{pattern})"):
        if token[0][0] == "(":
            groups.append([token.span()])
        elif token[0] in "|)" and groups:
            groups[-1].append(token.span())
            if token[0] == ")" and len(bars := groups.pop()) > 2:
                for index in range(len(bars) - 1):
                    start, end = bars[index][1], bars[index + 1][0]
                    cut = (start - 1, end) if index else (start, end + 1)
                    yield pattern[start:end], pattern[: cut[0]] + pattern[cut[1] :]


def without_an_alternative(tree: ast.Module) -> Iterator[tuple[int, str]]:
    """Take each alternative out of a module's strings in place, and yield its line and text."""
    for node in list(ast.walk(tree)):
        if not isinstance(node, ast.JoinedStr):
            continue
        parts = node.values
        pattern = "".join(str(p.value) if isinstance(p, ast.Constant) else _SLOT for p in parts)
        fields = [part for part in parts if not isinstance(part, ast.Constant)]
        for number in range(len(fields)):
            pattern = pattern.replace(_SLOT, chr(ord(_SLOT) + 1 + number), 1)
        for fragment, rest in alternatives(pattern):
            node.values = [
                fields[ord(piece) - ord(_SLOT) - 1] if index % 2 else ast.Constant(piece)
                for index, piece in enumerate(re.split("([\ue001-\ue0ff])", rest))
            ]
            yield node.lineno, fragment
        node.values = parts


class _AsFStrings(ast.NodeTransformer):
    """Makes every string with a bar in it an f-string, so that there is one kind to cut up."""

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.AST:
        return node

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        if isinstance(node.value, str) and "|" in node.value and len(node.value) > 4:
            return ast.copy_location(ast.JoinedStr([node]), node)
        return node


class Trial:
    """The rules, the texts, and how the whole rules read each text."""

    def __init__(self, texts: dict[str, str]) -> None:
        # Python lists modules in the order in which their imports finished.
        names = [name for name in sys.modules if name.startswith(f"{reader.__package__}.")]
        self.sources = {name: Path(str(sys.modules[name].__file__)) for name in names}
        self.trees = {
            name: _AsFStrings().visit(ast.parse(path.read_text(encoding="utf-8")))
            for name, path in self.sources.items()
            # Stopping is not part of a reading, and the languages' model is slow to load.
            if path.stem not in ("settle", "language")
        }
        self.code = {name: self.compiled(name) for name in self.trees}
        english = Path(reader.__file__).with_name("words") / "en.toml"
        self.source = english.read_text(encoding="utf-8")
        self.words: Words = tomllib.loads(self.source)
        self.texts = texts
        self.whole = {name: accuracy.ours(text) for name, text in texts.items()}

    def compiled(self, name: str) -> CodeType:
        """A module as its tree now stands."""
        return compile(ast.fix_missing_locations(self.trees[name]), name, "exec")

    def changes(self, fragment: str, code: dict[str, CodeType], words: Words) -> list[str]:
        """The first few texts that the given rules read differently."""
        real = tomllib.loads

        def loads(source: str) -> dict[str, Any]:
            return deepcopy(words) if source == self.source else real(source)

        # A fragment can only matter to a text that has the letters with which it starts.
        start = re.match(r"(?:\\b)?([a-z]*)(?![?*{])|", fragment.lower())
        needed = (start and start[1]) or ""
        try:
            with patch("tomllib.loads", loads):
                for name, module in code.items():
                    exec(module, vars(sys.modules[name]))
            changed = (
                name
                for name, text in self.texts.items()
                if needed in text.lower() and _verdict(text) != self.whole[name]
            )
            return list(islice(changed, ENOUGH))
        except (re.error, IndexError):  # The code asks for a group that the fragment held.
            return ["broken"] * ENOUGH


def _verdict(text: str) -> accuracy.Verdict:
    reading = reader.extract_gender(text)
    return accuracy.Verdict(reading.label, reading.sure)


def ablate(trial: Trial, only: list[str]) -> Iterator[tuple[str, str, list[str]]]:
    """Each part of the rules: where it is, what it is, and the texts that need it."""
    for name, tree in trial.trees.items():
        module = trial.sources[name].stem
        for line, fragment in without_an_alternative(tree) if not only or module in only else ():
            code = trial.code | {name: trial.compiled(name)}
            yield f"{module}:{line}", fragment, trial.changes(fragment, code, trial.words)
    for table, lists in trial.words.items() if not only or "words" in only else ():
        for key, words in lists.items():
            for word in words.split():
                rest = " ".join(other for other in words.split() if other != word)
                fewer = trial.words | {table: lists | {key: rest}}
                yield f"{table}.{key}", word, trial.changes(word, trial.code, fewer)


def main() -> None:
    """List the parts that few answers need."""
    parser = argparse.ArgumentParser(description="Find the rules that few answers need.")
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--only", nargs="+", default=[], help="modules of the rules, or `words`")
    args = parser.parse_args()
    shipped = [path for path in accuracy.DATA.glob("*.jsonl") if "unseen" not in path.stem]
    texts = {f"case:{index}": text for index, (_, text) in enumerate(CASES)}
    for path in [*sorted(shipped), *args.files]:
        texts |= {f"{path.stem}:{row.id}": row.text for row in accuracy.load(path)}
    tried = 0
    for place, fragment, changed in ablate(Trial(texts), args.only):
        tried += 1
        if len(changed) < ENOUGH:
            print(place, ascii(fragment), " ".join(changed), sep="\t", flush=True)
    print(f"{tried} parts tried on {len(texts)} texts")


if __name__ == "__main__":
    main()
