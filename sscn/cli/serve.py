"""Start the workbench. Streamlit's settings are in `app/.streamlit/config.toml`."""

import signal
import socket
import sys
import threading
import time
import webbrowser
from importlib import import_module

from sscn.errors import InputError, reason
from sscn.home import bundled

DEFAULT_PORTS = range(8501, 8601)


def serve(port: int | None, open_browser: bool, share: bool = False) -> None:
    """Serve until Ctrl-C or SIGTERM: on loopback, unless shared. Without a port, take the first free one from 8501."""
    from streamlit import net_util
    from streamlit.web import cli

    from sscn.ui.access import EVERY_ADDRESS, LOOPBACK

    address, others = (EVERY_ADDRESS, _own_addresses()) if share else (LOOPBACK, [])
    port = _choose_port(address, port)
    hosts = [LOOPBACK, "localhost", *others, *(_own_names() if share else ())]

    # When a page from another site tries to connect, Streamlit asks the internet for this machine's addresses.
    net_util.get_internal_ip = net_util.get_external_ip = lambda: None  # type: ignore[assignment]

    threading.Thread(target=_when_listening, args=(LOOPBACK, port, others, open_browser), daemon=True).start()
    # Flags outrank STREAMLIT_* variables, which outrank the settings file.
    flags = [f"--server.address={address}", f"--server.port={port}", "--browser.gatherUsageStats=false"]
    flags += [f"--server.allowedHosts={host}" for host in hosts]
    for number in (signal.SIGINT, signal.SIGTERM):  # the server shuts down first, and then passes the signal on
        signal.signal(number, lambda *_: sys.exit(0))
    cli.main(["run", str(bundled("app") / "server.py"), *flags], prog_name="streamlit", standalone_mode=False)


def _own_addresses() -> list[str]:
    import psutil

    entries = (entry for interface in psutil.net_if_addrs().values() for entry in interface)
    found = [entry.address for entry in entries if entry.family == socket.AF_INET and entry.address[:4] != "127."]
    if not found:
        raise InputError("This machine is on no network, so there is nobody to share with.")
    return found


def _own_names() -> list[str]:
    name = socket.gethostname().lower()
    return [name, f"{name.partition('.')[0]}.local"]


def _choose_port(address: str, wanted: int | None) -> int:
    for port in DEFAULT_PORTS if wanted is None else [wanted]:
        if not 1 <= port <= 65535:
            raise InputError(f"A port is a number from 1 to 65535, not {port}.")
        try:
            socket.create_server((address, port)).close()
        except OSError as error:
            cause = reason(error).partition(" (")[0].lower()
        else:
            return port
    raise InputError(f"Cannot listen on port {port}: {cause}. Choose another with --port.")


def _when_listening(address: str, port: int, others: list[str], open_browser: bool) -> None:
    while not _is_listening(address, port):
        time.sleep(0.05)
    url = f"http://{address}:{port}"
    print(f"The workbench is at {url} (Ctrl-C stops it)", flush=True)
    for other in others:
        print(f"Guests can look, but change nothing, at http://{other}:{port}", flush=True)
    if open_browser:
        webbrowser.open(url)
    import_module("sscn.sparse.voxels")  # loads torch and the kernels while the browser loads its own scripts


def _is_listening(address: str, port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((address, port)) == 0
