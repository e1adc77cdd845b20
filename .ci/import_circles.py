#!/usr/bin/env python3
"""Fails if source files of one crate import each other in a circle.

An import leads to the file that defines the name, through any re-exports. Unit tests are left out.
"""

import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

Module = tuple[str, ...]

USE = re.compile(r"^\s*(pub(?:\([\w ]+\))? )?use ([^;]+);", re.MULTILINE)
PATH = re.compile(r"(?<![\w:$])[a-z_][a-z_0-9]*(?:::\w+)+")
NOT_CODE = re.compile(r'//.*|r(#+)"[\s\S]*?"\1|\'\\?"\'|"(?:\\[\s\S]|[^"\\])*"')


def used(tree: str) -> Iterator[Module]:
    """The paths that one `use` names."""
    open_groups: list[Module] = [()]
    path: Module = ()
    for token in re.findall(r"\w+|[{},*]", re.sub(r"\bas \w+", "", tree) + ","):
        if token == "{":
            open_groups.append(open_groups[-1] + path)
        elif token in ",}":
            if path:
                yield open_groups[-1] + path
            if token == "}":
                open_groups.pop()
        path = () if token in "{}," else (*path, token)


class Crate:
    def __init__(self, source: Path) -> None:
        self.files: dict[Module, Path] = {}
        self.code: dict[Module, str] = {}
        for file in source.rglob("*.rs"):
            module = file.relative_to(source).with_suffix("").parts
            if "tests" not in module:
                module = () if module in (("lib",), ("main",)) else module
                code = re.split(r"#\[cfg\(test\)\]\s*mod \w+ \{", file.read_text())[0]
                self.files[module] = file
                self.code[module] = NOT_CODE.sub("", code)

    def home(self, module: Module, path: Module, depth: int = 0) -> Module | None:
        """The module that defines `path`, as written in `module`, if that is of this crate."""
        if path[0] not in ("crate", "self", "super") and (*module, path[0]) not in self.files:
            return None
        for name in path:
            if name == "crate":
                module = ()
            elif name == "super":
                module = module[:-1]
            elif (*module, name) in self.files:
                module = (*module, name)
            elif name != "self":
                for _, tree in USE.findall(self.code[module]):
                    for source in used(tree):
                        if source[-1] == name and depth < 9:
                            return self.home(module, source, depth + 1)
                break
        return module

    def imports(self, module: Module) -> set[Module]:
        code = self.code[module]
        rest = USE.sub("", code)
        names = set(re.findall(r"\w+", rest))
        paths = [tuple(path.split("::")) for path in PATH.findall(rest)]
        for is_public, tree in USE.findall(code):
            paths += [path for path in used(tree) if not is_public or path[-1] in names]
        homes = {self.home(module, path) for path in paths}
        return {home for home in homes if home is not None and home != module}

    def circles(self) -> Iterator[list[Path]]:
        graph = {module: self.imports(module) for module in self.files}
        while True:
            try:
                TopologicalSorter(graph).prepare()
                return
            except CycleError as error:
                circle: list[Module] = error.args[1][::-1]
                graph[circle[0]].remove(circle[1])
                yield [self.files[module] for module in circle]


def main() -> int:
    root = Path(__file__).resolve().parent.parent
    status = 0
    for source in sorted([*root.glob("crates/*/src"), *root.glob("bins/*/src")]):
        for circle in Crate(source).circles():
            files = " -> ".join(str(file.relative_to(source)) for file in circle)
            print(f"{source.parent.name}: {files}")
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
