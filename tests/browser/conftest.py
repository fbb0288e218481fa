import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.conftest import unavailable

APP_FOLDER = Path(__file__).parents[2] / "app"
PATIENCE_SECONDS = 90
CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    "--enable-unsafe-swiftshader",  # WebGL without a GPU
]

expect.set_options(timeout=PATIENCE_SECONDS * 1000)


@dataclass
class Server:
    port: int
    process: subprocess.Popen
    log: Path

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


@contextmanager
def running(command, port_flag, *, log, cwd, env):
    with socket.create_server(("127.0.0.1", 0)) as placeholder:
        port = placeholder.getsockname()[1]
    with log.open("w") as output:
        process = subprocess.Popen(
            [*command, port_flag, str(port)], cwd=cwd, env=os.environ | env, stdout=output, stderr=subprocess.STDOUT
        )
    server = Server(port, process, log)
    try:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not server.is_listening():
            assert process.poll() is None and time.monotonic() < deadline, "the server did not start"
            time.sleep(0.05)
        yield server
    finally:
        process.terminate()
        try:
            process.wait(15)
        finally:
            process.kill()
            print(log.read_text())  # pytest shows it if the test failed


@pytest.fixture
def start_workbench(tmp_path, sscn_home):
    """`start_workbench(home=sscn_home, **env)` runs `sscn --port N --no-browser` in an empty folder: a `Server`."""
    with ExitStack() as servers:

        def start(home=sscn_home, **env):
            folder = tmp_path / f"server-{time.monotonic_ns()}"
            folder.mkdir()
            command = [Path(sys.executable).with_name("sscn"), "--no-browser"]
            env = {"SSCN_HOME": str(home), **env}
            return servers.enter_context(running(command, "--port", log=folder / "log", cwd=folder, env=env))

        yield start


@pytest.fixture(scope="module")
def viewer_demo(tmp_path_factory):
    """A `Server` for viewer_demo.py, started in the app's folder so that it has the app's settings."""
    folder = tmp_path_factory.mktemp("demo")
    command = [sys.executable, "-m", "streamlit", "run", Path(__file__).with_name("viewer_demo.py")]
    with running(
        command, "--server.port", log=folder / "log", cwd=APP_FOLDER, env={"SSCN_HOME": str(folder)}
    ) as server:
        yield server


def launch_chromium(playwright):
    path = shutil.which("chromium") or shutil.which("chromium-browser") or playwright.chromium.executable_path
    if not Path(path).exists():
        unavailable("install Chromium: `apt-get install chromium` or `.venv/bin/playwright install chromium`")
    return playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture
def page(browser, start_workbench):  # in that order, so that the tab closes before its server
    """A tab at laptop size. The test fails on a JavaScript error, or a request to anything but loopback."""
    problems = []

    def check_address(connection):
        url = urlsplit(connection.url)
        if url.scheme not in ("data", "blob") and url.hostname not in ("127.0.0.1", "localhost"):
            problems.append(f"request to {connection.url}")

    with browser.new_context(viewport={"width": 1366, "height": 900}) as context:
        context.set_default_timeout(PATIENCE_SECONDS * 1000)
        context.on("request", check_address)
        context.on("weberror", lambda event: problems.append(f"JavaScript error: {event.error.stack or event.error}"))
        page = context.new_page()
        page.on("websocket", check_address)
        yield page
    assert not problems
