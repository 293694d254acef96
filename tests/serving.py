"""A real server process on a free loopback port."""

import os
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import suppress
from pathlib import Path

import psutil

ROOT = Path(__file__).parent.parent
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(check, seconds=20):
    """The first true value of `check()`."""
    deadline = time.monotonic() + seconds
    while not (value := check()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s"
        time.sleep(0.02)
    return value


def alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Program:
    """`python ARGS` in the checkout, in a process group of its own."""

    def __init__(self, *args, env):
        self._log = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        self.process = subprocess.Popen(
            [sys.executable, *map(str, args)],
            cwd=ROOT,
            env=os.environ | {name: str(value) for name, value in env.items()},
            stdout=self._log,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )

    @property
    def output(self):
        self._log.seek(0)
        return self._log.read().decode(errors="replace")

    def family(self):
        """The process and all under it."""
        with suppress(psutil.NoSuchProcess):
            if self.process.poll() is None:
                parent = psutil.Process(self.process.pid)
                return [parent, *parent.children(recursive=True)]
        return []

    def stop(self):
        family = self.family()
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(10)
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()


class Server(Program):
    """`python app.py`, ready by the time it is made. `url` has no slash at its end."""

    def __init__(self, home, *args, env=None, port=None):
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        super().__init__("app.py", "--port", self.port, *args, env={"LMC_HOME": home, **(env or {})})
        try:
            eventually(self._ready, 180)
        except BaseException:
            self.stop()
            raise

    def _ready(self):
        assert self.process.poll() is None, self.output
        with suppress(OSError), DIRECT.open(f"{self.url}/healthz", timeout=1):
            return True
        return False
