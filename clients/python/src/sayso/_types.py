"""What is asked, and what is answered."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Call:
    """One use of a tool. Rules about paths need `cwd`; labels and session grants need `session_id`."""

    tool: str
    arguments: Mapping[str, Any] | str | None
    """A mapping, or JSON text that is passed on as it is. None means unknown, which is not the same as empty."""
    session_id: str = ""
    call_id: str = ""
    cwd: str = ""
    workspace: str = ""
    home: str = ""
    server: str = ""
    """The MCP server that offers the tool."""
    harness: str = "python"


@dataclass(frozen=True)
class Seam:
    """What the caller can do with an answer. The gate never answers with something else."""

    rewrite_call: bool = True
    replace_result: bool = True
    show_reason: bool = True
    add_context: bool = True


@dataclass(frozen=True)
class Reason:
    """What one rule said."""

    rule: str
    text: str
    instead: str


@dataclass(frozen=True)
class Decision:
    """The answer to a check. It is true only if the caller may go ahead."""

    verdict: Literal["allow", "rewrite", "deny"]
    message: str = ""
    """The text for the model. It may come with any verdict."""
    arguments: dict[str, Any] | None = None
    """What to run the call with, if it was rewritten."""
    parts: tuple[str, ...] | None = None
    """What to pass on, if the result was rewritten: as many parts as were sent."""
    decided_by: str = "error"
    """Such as "rule", "person", "grant", "timeout" or "waiting"."""
    reasons: tuple[Reason, ...] = ()
    retryable: bool = False
    """This deny is no refusal: the same call may be sent again later."""
    stop: bool = False
    """A rule asks to end the whole run."""
    id: str = ""
    approval_id: str = ""

    @property
    def allowed(self) -> bool:
        """Whether to go ahead, with the decision's `arguments` or `parts` if it has any."""
        return self.verdict != "deny"

    def __bool__(self) -> bool:
        return self.allowed


@dataclass(frozen=True, repr=False)
class Session:
    """One run of an agent, with a token that works for it alone."""

    id: str
    token: str

    def __repr__(self) -> str:
        return f"Session(id={self.id!r})"


@dataclass(frozen=True)
class Violation:
    """A call that broke a strict session's order."""

    call_id: str
    title: str
    text: str
