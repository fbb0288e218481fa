"""Start the workbench. Streamlit's settings are in `app/.streamlit/config.toml`."""

import os
import socket
import threading
import time
import webbrowser

from sscn.errors import InputError
from sscn.home import bundled

LOOPBACK = "127.0.0.1"
DEFAULT_PORTS = range(8501, 8601)


def serve(port: int | None, open_browser: bool) -> None:
    """Serve on loopback until Ctrl-C or SIGTERM. Without a port, take the first free one from 8501."""
    port = _choose_port(port)

    from streamlit import net_util
    from streamlit.web import cli

    # When a page from another site tries to connect, Streamlit asks the internet for this machine's addresses.
    net_util.get_internal_ip = net_util.get_external_ip = lambda: None  # type: ignore[assignment]

    threading.Thread(target=_announce, args=(port, open_browser), daemon=True).start()
    # Flags outrank STREAMLIT_* variables, which outrank the settings file.
    flags = [f"--server.address={LOOPBACK}", f"--server.port={port}", "--browser.gatherUsageStats=false"]
    cli.main(["run", str(bundled("app") / "main.py"), *flags], prog_name="streamlit", standalone_mode=False)


def _choose_port(wanted: int | None) -> int:
    for port in DEFAULT_PORTS if wanted is None else [wanted]:
        if not 1 <= port <= 65535:
            raise InputError(f"A port is a number from 1 to 65535, not {port}.")
        try:
            socket.create_server((LOOPBACK, port)).close()
        except OSError as error:
            reason = os.strerror(error.errno or 0).lower()
        else:
            return port
    raise InputError(f"Cannot listen on port {port}: {reason}. Choose another with --port.")


def _announce(port: int, open_browser: bool) -> None:
    while not _is_listening(port):
        time.sleep(0.05)
    url = f"http://{LOOPBACK}:{port}"
    print(f"The workbench is at {url} (Ctrl-C stops it)", flush=True)
    if open_browser:
        webbrowser.open(url)


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0
