"""Where the product keeps things on disk, and the hash that tells when they are out of date."""

import ast
import hashlib
import json
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs

APP = "lmc-dash"
PACKAGE = Path(__file__).parent
WORDING = ("Spec", "_setting", "Words")  # these describe settings and learners, and change no number


def cache_folder(name: str) -> Path:
    """A private folder whose contents may be thrown away."""
    return _private(name, platformdirs.user_cache_path(APP, appauthor=False))


def data_folder(name: str) -> Path:
    """A private folder for what users have stored."""
    return _private(name, platformdirs.user_data_path(APP, appauthor=False))


def shipped(name: str) -> Path:
    """A top-level folder of the project, which the wheel carries inside the package."""
    installed = PACKAGE / name
    return installed if installed.is_dir() else PACKAGE.parent / name


def _private(name: str, default_home: Path) -> Path:
    folder = Path(os.environ.get("LMC_HOME") or default_home).expanduser() / name
    folder.mkdir(parents=True, exist_ok=True)
    # numba unpickles its kernels, and uploads are private: nobody else may look or write here.
    folder.chmod(0o700)
    return folder


@cache
def method_hash(*patterns: str) -> str:
    """A hash of what the package's files that match do, and all of its modules that they import.

    Comments, layout, and whatever is written for people to read are left out: see `_method`.
    """
    waiting = [source for pattern in patterns for source in PACKAGE.glob(pattern)]
    methods: dict[Path, str] = {}
    while waiting:
        if (source := waiting.pop()) not in methods:
            methods[source], imported = _read(source)
            waiting += imported
    return hashlib.sha256(" ".join(sorted(methods.values())).encode()).hexdigest()


@cache
def _read(source: Path) -> tuple[str, list[Path]]:
    """A hash of a module's method, and the files of this package that it imports at its top."""
    text = source.read_bytes()
    # Parsing would be a fifth of a stored result's time, so the answer is kept under the hash of the bytes.
    name = hashlib.sha256(Path(__file__).read_bytes() + text).hexdigest()[:32]
    try:
        method, imports = json.loads((cache_folder("methods") / name).read_bytes())
    except (OSError, ValueError):
        method, imports = _parse(text)
        with suppress(OSError):
            (cache_folder("methods") / name).write_text(json.dumps([method, imports]), "utf-8")
    paths = [PACKAGE.joinpath(*module.split(".")[1:]) for module in imports if "." in module]
    files = [file for path in paths for file in (path.with_suffix(".py"), path / "__init__.py")]
    return method, [file for file in files if file.is_file()]


def _parse(text: bytes) -> tuple[str, list[str]]:
    module = ast.parse(text)
    imports = [
        name
        for statement in module.body
        if isinstance(statement, ast.ImportFrom) and (statement.module or "").startswith(PACKAGE.name)
        for name in (statement.module or "", *(f"{statement.module}.{each.name}" for each in statement.names))
    ]
    return hashlib.sha256(_method(module).encode()).hexdigest(), imports


def _method(node: object) -> str:
    """A syntax tree as text, without docstrings, sentences (strings with a space), or calls of WORDING."""
    if isinstance(node, list):
        return "".join(map(_method, node))
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return ""
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") in WORDING:
        return ""
    if isinstance(node, ast.AST):
        # Empty fields are left out, since each version of Python adds some.
        parts = {name: _method(value) for name, value in vars(node).items() if name in node._fields}
        return f"{type(node).__name__}({','.join(name + part for name, part in parts.items() if part)})"
    return "" if node is None or (isinstance(node, str) and " " in node) else repr(node)
