"""Checks on every request. Streamlit's own cover its WebSocket alone."""

import streamlit as st
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from sscn.ui.access import LOOPBACK


def guards() -> list[Middleware]:
    hosts = st.get_option("server.allowedHosts")
    return [Middleware(TrustedHostMiddleware, allowed_hosts=hosts, www_redirect=False), Middleware(_guests_only_read)]


def _guests_only_read(app: ASGIApp) -> ASGIApp:
    """Streamlit would take an upload from any session, whether or not its page offers one."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        writes = scope["type"] == "http" and scope["method"] not in ("GET", "HEAD")
        refusal = PlainTextResponse("This workbench is read-only for guests.", 403)
        await (refusal if writes and scope["client"][0] != LOOPBACK else app)(scope, receive, send)

    return guarded
