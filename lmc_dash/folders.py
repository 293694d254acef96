"""Where the product keeps things on disk."""

import hashlib
import os
from pathlib import Path

import platformdirs

APP = "lmc-dash"
PACKAGE = Path(__file__).parent
KERNEL_SOURCES = ("compiler.py", "settings.py", "learners/*.py", "theory/*.py")  # all that a kernel may call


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


def source_hash(*patterns: str) -> str:
    """A hash of the package's files that match, whatever line ends a checkout gave them."""
    sources = [source for pattern in patterns for source in sorted(PACKAGE.glob(pattern))]
    return hashlib.sha256("".join(source.read_text("utf-8") for source in sources).encode()).hexdigest()
