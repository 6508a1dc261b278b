"""The real server that the Go test beside this package has started, and an approver for it."""

import json
import os
import time
import urllib.request
from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")
PATIENCE = 60
SECRET = "ghp_" + "a1B2c3D4e5F6g7H8i9J0" + "k1L2m3N4o5P6q7R8"


def post(url: str, body: dict[str, Any]) -> Any:
    headers = {"Content-Type": "application/json", "Authorization": "Bearer " + os.environ["TEST_APPROVER_TOKEN"]}
    with urllib.request.urlopen(urllib.request.Request(url, json.dumps(body).encode(), headers), None, PATIENCE) as r:
        return json.load(r)


def approvals(method: str, **body: Any) -> Any:
    return post(f"{os.environ['SAYSO_URL']}/sayso.v1.ApprovalService/{method}", body)


def eventually(look: Callable[[], T]) -> T:
    deadline = time.monotonic() + PATIENCE
    while not (found := look()):
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.01)
    return found


def pending(tool: str) -> str:
    """Waits for the approval of a call to tool, and returns its id."""
    mine = eventually(lambda: [a for a in approvals("List").get("approvals", ()) if a["call"]["tool"] == tool])
    return str(mine[0]["id"])


def answer(approval: str, resolution: str, **more: str) -> None:
    approvals("Resolve", id=approval, resolution="RESOLUTION_" + resolution, **more)


def restart_server() -> None:
    post(os.environ["TEST_RESTART_URL"], {})
