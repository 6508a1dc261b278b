"""Ask a sayso gate whether a tool call may run, and whether its result may reach the model.

`guard` puts a tool function behind both checks. `Client.check_call` and `Client.check_result` are the two halves,
for frameworks that have hooks of their own. A check never raises: whatever goes wrong comes back as a decision that
denies, with a message that names the cause and the fix.
"""

from ._client import Client
from ._guard import Denied, guard, session
from ._transport import GateError
from ._types import Call, Decision, Reason, Seam, Session, Violation

__all__ = [
    "Call",
    "Client",
    "Decision",
    "Denied",
    "GateError",
    "Reason",
    "Seam",
    "Session",
    "Violation",
    "guard",
    "session",
]
