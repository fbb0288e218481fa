import signal
import socket
from contextlib import closing
from http.client import HTTPConnection
from types import SimpleNamespace

import psutil
import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from sscn.cli.serve import serve
from sscn.errors import InputError


def open_session(server, host):
    """Connect to the server on loopback, calling it `host`."""
    with (
        socket.create_connection(("127.0.0.1", server.port)) as connection,
        connect(f"ws://{host}:{server.port}/_stcore/stream", sock=connection, proxy=None),
    ):
        pass


def status_of(server, method, host="localhost", source="127.0.0.1"):
    """A request to the server on loopback. Any other source address is a guest's."""
    connection = HTTPConnection("127.0.0.1", server.port, source_address=(source, 0))
    connection.request(method, "/_stcore/health", headers={"Host": host})
    with closing(connection):
        return connection.getresponse().status


def test_it_serves_this_machine_only_and_stops_on_sigterm(start_workbench):
    server = start_workbench(STREAMLIT_SERVER_ADDRESS="127.0.0.2")
    assert {connection.laddr.ip for connection in psutil.Process(server.process.pid).net_connections()} == {"127.0.0.1"}

    open_session(server, "localhost")
    with pytest.raises(InvalidStatus, match=r"40[03]"):
        open_session(server, "elsewhere.invalid")
    assert [status_of(server, "GET", host) for host in ("localhost", "elsewhere.invalid")] == [200, 400]

    server.process.send_signal(signal.SIGTERM)
    assert server.process.wait(30) == 0


def test_its_settings_apply_from_any_folder_and_ctrl_c_stops_it(page, start_workbench):
    server = start_workbench()
    page.emulate_media(color_scheme="dark")
    page.goto(server.url)
    expect(page.get_by_test_id("stApp")).to_have_css("background-color", "rgb(17, 21, 27)")
    expect(page.get_by_test_id("stMainMenu")).to_be_visible()
    expect(page.get_by_test_id("stAppDeployButton")).to_have_count(0)

    server.process.send_signal(signal.SIGINT)
    assert server.process.wait(30) == 0
    assert server.url in server.log.read_text() and "Traceback" not in server.log.read_text()


def test_an_unusable_port_is_explained(monkeypatch):
    monkeypatch.setattr("streamlit.web.cli.main", None)  # a server must not start inside pytest
    with socket.create_server(("127.0.0.1", 0)) as other, pytest.raises(InputError, match="already in use"):
        serve(other.getsockname()[1], open_browser=False)
    with pytest.raises(InputError, match="1 to 65535"):
        serve(70000, open_browser=False)


def test_sharing_listens_everywhere_but_only_under_this_machines_own_names(monkeypatch):
    started = []
    monkeypatch.setattr("streamlit.web.cli.main", lambda arguments, **_: started.extend(arguments))
    monkeypatch.setattr("sscn.cli.serve._when_listening", lambda *_: None)
    monkeypatch.setattr("sscn.cli.serve._choose_port", lambda _, port: port)
    monkeypatch.setattr(socket, "gethostname", lambda: "Lectern.example")
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    addresses = [SimpleNamespace(family=socket.AF_INET, address=address) for address in ("127.0.0.1", "192.0.2.7")]
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: {"any": addresses})
    serve(8501, open_browser=False, share=True)
    hosts = {flag.partition("=")[2] for flag in started if "allowedHosts" in flag}
    assert hosts == {"127.0.0.1", "localhost", "192.0.2.7", "lectern.example", "lectern.local"}
    assert "--server.address=0.0.0.0" in started
