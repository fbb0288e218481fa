"""Against a server of our own on loopback, whose folders are mirrors with different faults."""

import errno
import hashlib
import io
import shutil
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from typer.testing import CliRunner

from sscn.cli.data import app
from sscn.data import download
from sscn.data.catalog import add_dataset, open_dataset
from sscn.data.official import OFFICIAL, download_dataset
from sscn.errors import InputError

CHUNK = 2**16
PAGE = b"<html>Sign in to the network</html>"


class Mirrors(BaseHTTPRequestHandler):
    def do_GET(self):
        fault, content = self.path.split("/")[1], self.server.content
        start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").rstrip("-"))
        self.server.requests.append((fault, start))
        if fault == "missing":
            return self.send_error(404)
        if fault == "silent":
            return self.server.closing.wait(5)
        if fault == "moved":
            self.send_response(302)
            self.send_header("Location", self.path.replace("moved", "good"))
            return self.end_headers()
        content = {"page": PAGE, "bare-page": PAGE, "wrong": content[::-1], "other": content + b"2"}.get(fault, content)
        start = 0 if fault in ("no-range", "page", "bare-page", "endless") else start
        self.send_response(206 if start else 200)
        self.send_header("Content-Type", "text/html" if fault == "page" else "application/zip")
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(content) - 1}/{len(content)}")
        if fault not in ("bare-page", "endless"):
            self.send_header("Content-Length", str(len(content) - start))
        self.end_headers()
        stop = {"cuts": start + CHUNK + 9, "dies": 2 * CHUNK}.get(fault)
        try:
            self.wfile.write(content[start:stop])
            while fault == "endless":
                self.wfile.write(bytes(CHUNK))
        except ConnectionError:
            pass

    def log_message(self, *_):
        pass


@pytest.fixture
def server(shapenet, monkeypatch):
    """`use(*faults)` lists its mirrors. The file is the tiny ShapeNet, padded to several chunks."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("padding", np.random.default_rng(0).bytes(4 * CHUNK))
        for path in shapenet.rglob("*.*"):
            archive.write(path, path.relative_to(shapenet.parent))
    content, wanted = buffer.getvalue(), OFFICIAL["shapenet"]
    file = replace(wanted.file, size=len(content), sha256=hashlib.sha256(content).hexdigest(), mirrors=())
    monkeypatch.setitem(OFFICIAL, "shapenet", replace(wanted, file=file, store_bytes=1000))
    monkeypatch.setenv("no_proxy", "*")
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirrors) as server:
        server.content, server.requests, server.closing = content, [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.use = lambda *faults: monkeypatch.setenv("SSCN_MIRRORS", " ".join(f"{server.url}/{f}" for f in faults))
        threading.Thread(target=server.serve_forever, args=[0.005]).start()
        yield server
        server.closing.set()
        server.shutdown()


def fetched():
    return OFFICIAL["shapenet"].fetched


def fail(server, *faults):
    server.use(*faults)
    with pytest.raises(InputError, match="no host gave") as raised:
        download_dataset("shapenet")
    with pytest.raises(InputError, match="has not been added"):
        open_dataset("shapenet")
    return str(raised.value)


def test_the_command_states_size_and_terms_then_adds_the_data_and_tidies_up(server, shapenet):
    server.use("moved")
    result = CliRunner().invoke(app, ["download", "ShapeNet"])
    assert "MB to download" in result.stderr and "non-commercial" in result.stderr
    assert "2* train, 1* val, 1* test" in result.stdout and fetched() == 0
    assert open_dataset("shapenet").fingerprint == add_dataset("shapenet", shapenet).fingerprint


def test_a_whole_copy_is_only_replaced_on_request(server, shapenet, monkeypatch):
    monkeypatch.setattr("sscn.data.shapenet.OFFICIAL_SIZES", {"train": 2, "val": 1, "test": 1})
    add_dataset("shapenet", shapenet)
    server.use("good")
    assert "already" in CliRunner().invoke(app, ["download", "shapenet"]).stdout and not server.requests
    assert "Added" in CliRunner().invoke(app, ["download", "shapenet", "--again"]).stdout


def test_the_listed_mirrors_are_tried_in_turn(server, monkeypatch):
    wanted = OFFICIAL["shapenet"]
    file = replace(wanted.file, mirrors=tuple(f"{server.url}/{fault}" for fault in ("missing", "good", "wrong")))
    monkeypatch.setitem(OFFICIAL, "shapenet", replace(wanted, file=file))
    monkeypatch.delenv("SSCN_MIRRORS")
    download_dataset("shapenet")
    assert server.requests == [("missing", 0), ("good", 0)]


def test_when_all_fail_each_says_why_and_the_message_says_what_to_do(server, monkeypatch):
    lines = fail(server, "missing", "page", "other", "wrong", "endless").splitlines()
    for line, cause in zip(lines[1:-1], ["404", "a web page", "bytes, not", "checksum", "checksum"], strict=True):
        assert cause in line
    assert "sscn data add shapenet PATH" in lines[-1] and fetched() == 0
    monkeypatch.setattr(download, "_TIMEOUTS", 0.05)
    assert "no answer in time" in fail(server, "silent")


def test_cut_connections_resume_where_they_ended(server):
    server.use("cuts")
    download_dataset("shapenet")
    starts = [start for _, start in server.requests]
    assert len(starts) > 2 and starts == sorted(set(starts))


@pytest.mark.parametrize("second", ["good", "no-range"])
def test_a_later_try_goes_on_and_error_pages_cost_nothing(server, second):
    assert "are kept" in fail(server, "dies", "page", "bare-page", "missing", "other")
    assert fetched() == 2 * CHUNK
    server.use(second)
    download_dataset("shapenet")
    assert server.requests[-1] == (second, 2 * CHUNK) and server.requests[-2][0] != second


def test_a_good_mirror_is_not_blamed_for_bytes_from_a_bad_one(server):
    server.use("bare-page", "good")
    download_dataset("shapenet")
    assert server.requests[-2:] == [("good", len(PAGE)), ("good", 0)]


def test_a_download_whose_import_was_interrupted_is_not_fetched_again(server):
    def interrupt(stage, done, total):
        if stage == "Reading":
            raise KeyboardInterrupt

    server.use("good")
    with pytest.raises(KeyboardInterrupt):
        download_dataset("shapenet", interrupt)
    download_dataset("shapenet")
    assert len(server.requests) == 1


def test_a_full_disk_is_named_and_keeps_what_arrived(server, monkeypatch):
    class Full(io.FileIO):
        def write(self, content):
            if self.tell() >= CHUNK:
                raise OSError(errno.ENOSPC, "No space left on device")
            return super().write(content)

    server.use("good", "no-range")
    with monkeypatch.context() as patch, pytest.raises(InputError, match="Make room"):
        patch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=CHUNK))
        download_dataset("shapenet")
    with monkeypatch.context() as patch, pytest.raises(InputError, match="No space left"):
        patch.setattr(Path, "open", lambda path, mode: Full(path, mode))
        download_dataset("shapenet")
    download_dataset("shapenet")
    assert server.requests == [("good", 0), ("good", CHUNK)]


def test_a_second_download_at_the_same_time_is_refused(server):
    def download_too(*_):
        with ThreadPoolExecutor(1) as pool, pytest.raises(InputError, match="another download of shapenet"):
            pool.submit(download_dataset, "shapenet").result()

    server.use("good")
    download_dataset("shapenet", download_too)
    assert len(server.requests) == 1
