"""A guest is whoever comes from another address. Here that is 127.0.0.2, so that nothing leaves loopback."""

import socket
import socketserver
import sys
import threading
from contextlib import contextmanager, suppress

import pytest
from playwright.sync_api import expect

from tests.browser.actions import buttons, drawn_panes, go_to
from tests.browser.test_serve import status_of
from tests.experiments.tiny import stopped_run

GUEST = "127.0.0.2"
FORBIDDEN = ("Train", "Send to Train", "Stop", "Resume", "Delete", "Load a checkpoint", "Download", "Add")


def pump(source, target):
    with suppress(OSError):
        while data := source.recv(2**16):
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)


@contextmanager
def as_guest(server):
    """The address of a relay to the server."""

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", server.port), source_address=(GUEST, 0)) as onward:
                threading.Thread(target=pump, args=(self.request, onward), daemon=True).start()
                pump(onward, self.request)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        relay.daemon_threads = True
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{relay.server_address[1]}"
        relay.shutdown()


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS has only one loopback address")
def test_a_guest_sees_every_page_but_no_path_and_can_change_nothing(page, start_workbench, sscn_home):
    stopped_run(name="mine")
    stopped_run(name="spoilt").checkpoint.write_bytes(b"no checkpoint")
    server = start_workbench()
    assert status_of(server, "PUT", source=GUEST) == 403 != status_of(server, "PUT")
    with as_guest(server) as url:
        page.goto(f"{url}/predict?model=spoilt")
        expect(page.get_by_test_id("stAlert")).to_contain_text("not a whole safetensors file")
        assert sscn_home.name + "/" not in page.locator("body").inner_text()
        page.goto(f"{url}/data?add=true")
        drawn_panes(page, "Labels")
        for name in ("Network", "Train", "Predict", "Compare", "Data"):
            go_to(page, name)
            assert str(sscn_home) not in page.locator("body").inner_text()
            assert not set(FORBIDDEN) & set(buttons(page).all_inner_texts())
            expect(page.locator("input[type=file], [data-testid=stException]")).to_have_count(0)
