"""The gate's JSON API, over connections that are kept open."""

import http.client
import json
import os
import random
import socket
import ssl
import threading
import time
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

MAX_REQUEST = 16 << 20
_CONNECT_TIME = 10.0
_ABSENT_PATIENCE = 0.3  # for a server that a request has never reached
_HELD_AFTER = 2.0  # an attempt that lasts this long was waiting for a person
_MAX_IDLE = 16


class GateError(Exception):
    """The gate could not be asked, or refused a request. `code` is its name for the fault."""

    def __init__(self, message: str, code: str = "unavailable") -> None:
        super().__init__(message)
        self.code = code


class _AbsentError(GateError):
    """No connection could be made."""


class Transport:
    """Sends a request until it is answered. Threads may share one."""

    def __init__(self, url: str, token: str, tls: ssl.SSLContext | None, patience: float) -> None:
        parts = urlsplit(url.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.username:
            raise ValueError("the gate's URL must look like http://127.0.0.1:7472: check SAYSO_URL")
        if not (token.isascii() and token.isprintable()):
            raise ValueError("the token is malformed: set SAYSO_TOKEN to what `sayso token create` printed")
        self._url, self._host, self._port = parts, parts.hostname, parts.port
        self._tls = (tls or _tls_from_environment()) if parts.scheme == "https" else None
        self._headers = {"Content-Type": "application/json", "Authorization": f"Bearer {token}"}
        self._patience = patience
        self._idle: list[http.client.HTTPConnection] = []
        self._pid = os.getpid()

    def close(self) -> None:
        idle, self._idle = self._idle, []
        for connection in idle:
            connection.close()

    def ask(
        self, method: str, request: Callable[[], dict[str, Any]], cancelled: threading.Event | None = None
    ) -> dict[str, Any]:
        """Calls a method of GateService. `request` is called for each attempt, since a wait shrinks."""
        cancelled = cancelled or threading.Event()
        reached, lost, pause = False, None, 0.02
        while True:
            start = time.monotonic()
            try:
                return self._exchange(method, request())
            except GateError as error:
                now = time.monotonic()
                there = not isinstance(error, _AbsentError)
                if lost is None or (there and now - start >= _HELD_AFTER):
                    lost, pause = now, 0.02
                reached = reached or there
                if error.code != "unavailable" or now - lost >= (self._patience if reached else _ABSENT_PATIENCE):
                    raise
                if cancelled.wait(pause * random.uniform(0.5, 1.5)):
                    raise
                pause = min(2 * pause, 1.0)

    def _exchange(self, method: str, request: dict[str, Any]) -> dict[str, Any]:
        body = json.dumps(request, ensure_ascii=False).encode(errors="replace")
        if len(body) > MAX_REQUEST:
            raise GateError(f"it is larger than the {MAX_REQUEST >> 20} MiB that the gate takes", "resource_exhausted")
        connection, reused = self._connection()
        try:
            connection.request(
                "POST", f"{self._url.path.rstrip('/')}/sayso.v1.GateService/{method}", body, self._headers
            )
            response = connection.getresponse()
            text = response.read()
        except (OSError, http.client.HTTPException) as error:
            connection.close()
            if reused:
                self.close()  # The others are as old as this one.
            raise GateError(f"the connection to {self._url.geturl()} was lost ({error})") from error
        except BaseException:
            connection.close()
            raise
        if response.will_close or len(self._idle) >= _MAX_IDLE:
            connection.close()
        else:
            self._idle.append(connection)
        return self._read(response.status, text)

    def _read(self, status: int, text: bytes) -> dict[str, Any]:
        try:
            reply = json.loads(text)
        except (ValueError, RecursionError):
            reply = None
        if isinstance(reply, dict) and status == 200:
            return reply
        if isinstance(reply, dict) and "code" in reply:
            raise GateError(str(reply.get("message", reply["code"])), str(reply["code"]))
        code = "unavailable" if status in (502, 503, 504) else "unknown"
        raise GateError(f"{self._url.geturl()} answered {status}, and not as sayso's HTTP port does", code)

    def _connection(self) -> tuple[http.client.HTTPConnection, bool]:
        if self._pid != os.getpid():  # A forked process must not read its parent's answers.
            self._pid = os.getpid()
            self.close()
        try:
            return self._idle.pop(), True
        except IndexError:
            pass
        connection = (
            http.client.HTTPSConnection(self._host, self._port, timeout=_CONNECT_TIME, context=self._tls)
            if self._tls
            else http.client.HTTPConnection(self._host, self._port, timeout=_CONNECT_TIME)
        )
        try:
            connection.connect()
        except OSError as error:
            connection.close()
            raise _AbsentError(
                f"cannot reach the gate at {self._url.geturl()} ({error}): start `sayso serve`, or set SAYSO_URL"
            ) from error
        # A wait for a person is long and silent, so only probes can tell that the server has vanished.
        connection.sock.settimeout(None)
        connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        for name, value in (("TCP_KEEPIDLE", 30), ("TCP_KEEPALIVE", 30), ("TCP_KEEPINTVL", 5), ("TCP_KEEPCNT", 3)):
            if hasattr(socket, name):
                connection.sock.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
        return connection, False


def _tls_from_environment() -> ssl.SSLContext:
    tls = ssl.create_default_context(cafile=os.environ.get("SAYSO_CA_FILE") or None)
    if certificate := os.environ.get("SAYSO_CERT_FILE"):
        tls.load_cert_chain(certificate, os.environ.get("SAYSO_KEY_FILE") or None)
    return tls
