"""The two checks, and the few other things that an agent's token can do."""

import asyncio
import base64
import concurrent.futures
import contextlib
import json
import os
import ssl
import threading
import time
from collections.abc import Sequence
from typing import Any

from ._transport import GateError, Transport
from ._types import Call, Decision, Reason, Seam, Session, Violation

_FULL_SEAM = Seam()


class Client:
    """A connection to a gate's HTTP port. Threads and tasks may share one.

    `url` and `token` default to SAYSO_URL (or http://127.0.0.1:7472) and SAYSO_TOKEN. `restart_patience` is how many
    seconds a request that has reached the server waits for it to come back.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        tls: ssl.SSLContext | None = None,
        restart_patience: float = 30.0,
    ) -> None:
        url = url or os.environ.get("SAYSO_URL") or "http://127.0.0.1:7472"
        token = os.environ.get("SAYSO_TOKEN", "") if token is None else token
        self._transport = Transport(url, token.strip(), tls, restart_patience)

    def close(self) -> None:
        """Closes the idle connections."""
        self._transport.close()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def check_call(self, call: Call, *, seam: Seam = _FULL_SEAM, wait: float | None = None) -> Decision:
        """Asks whether a call may run. It blocks while a person decides, and rides out a restart of the server.

        After `wait` seconds it gets a retryable deny, and the same call can collect the answer later.
        """
        return self._check(call, None, seam, wait)

    def check_result(
        self,
        call: Call,
        result: str | Sequence[str],
        *,
        is_error: bool = False,
        seam: Seam = _FULL_SEAM,
        wait: float | None = None,
    ) -> Decision:
        """Asks whether the model may see a result. `call` is the call as it ran, after any rewrite."""
        return self._check(call, _result(result, is_error), seam, wait)

    async def acheck_call(self, call: Call, *, seam: Seam = _FULL_SEAM, wait: float | None = None) -> Decision:
        """`check_call` for asyncio. Cancelling it withdraws the question."""
        return await self._acheck(call, None, seam, wait)

    async def acheck_result(
        self,
        call: Call,
        result: str | Sequence[str],
        *,
        is_error: bool = False,
        seam: Seam = _FULL_SEAM,
        wait: float | None = None,
    ) -> Decision:
        """`check_result` for asyncio. Cancelling it withdraws the question."""
        return await self._acheck(call, _result(result, is_error), seam, wait)

    def cancel(self, approval_id: str) -> bool:
        """Withdraws a pending approval, and says whether there was one. It raises GateError."""
        return bool(self._transport.ask("Cancel", lambda: {"approvalId": approval_id}).get("cancelled"))

    def open_session(self, session_id: str = "", *, strict: bool = False, ttl: float | None = None) -> Session:
        """Starts a session with a token of its own, such as a rollout's secret. It raises GateError.

        In a strict one, a result needs an earlier allowed call. Ordinary sessions need no opening.
        """
        request = {"sessionId": session_id, "strict": strict, "ttl": None if ttl is None else f"{ttl:.3f}s"}
        reply = self._transport.ask("OpenSession", lambda: request)
        return Session(reply["sessionId"], reply["token"])

    def close_session(self, session_id: str) -> list[Violation]:
        """Ends a session, its token, approvals and grants, and returns what broke its order. It raises GateError."""
        reply = self._transport.ask("CloseSession", lambda: {"sessionId": session_id})
        return [
            Violation(v.get("callId", ""), v.get("title", ""), v.get("text", "")) for v in reply.get("violations", ())
        ]

    def _check(
        self,
        call: Call,
        result: dict[str, Any] | None,
        seam: Seam,
        wait: float | None,
        cancelled: threading.Event | None = None,
    ) -> Decision:
        start = time.monotonic()
        try:
            request = _subject(call, result) | {"requestId": _request_id(), "seam": vars(seam)}
            if result is None and call.arguments is None:
                request["final"] = True  # One unknown call looks like the next, so a late yes must not wait for it.

            def attempt() -> dict[str, Any]:
                if wait is None:
                    return request
                return request | {"wait": f"{max(0.0, wait - (time.monotonic() - start)):.3f}s"}

            reply = self._transport.ask("CheckCall" if result is None else "CheckResult", attempt, cancelled)
            return _decision(reply["decision"], result, seam)
        except KeyboardInterrupt:
            self._withdraw(call, result)
            raise
        except (GateError, TypeError, ValueError, LookupError, AttributeError, RecursionError) as error:
            return unchecked(error, ran=result is not None)

    async def _acheck(self, call: Call, result: dict[str, Any] | None, seam: Seam, wait: float | None) -> Decision:
        # Each check gets a thread: in a pool, a few waits for people would hold up every other call.
        outcome: concurrent.futures.Future[Decision] = concurrent.futures.Future()
        outcome.set_running_or_notify_cancel()
        cancelled = threading.Event()

        def check() -> None:
            try:
                outcome.set_result(self._check(call, result, seam, wait, cancelled))
            except BaseException as error:
                outcome.set_exception(error)

        def withdraw() -> None:
            for pause in (0.1, 1.0, 2.0):  # The question may not have opened yet.
                if outcome.done() or self._withdraw(call, result):
                    return
                concurrent.futures.wait([outcome], pause)

        threading.Thread(target=check, name="sayso-check", daemon=True).start()
        try:
            return await asyncio.wrap_future(outcome)
        except asyncio.CancelledError:
            cancelled.set()
            threading.Thread(target=withdraw, name="sayso-withdraw").start()
            raise

    def _withdraw(self, call: Call, result: dict[str, Any] | None) -> bool:
        once = threading.Event()
        once.set()
        with contextlib.suppress(GateError):  # An approval that stays behind expires by itself.
            return bool(self._transport.ask("Cancel", lambda: _subject(call, result), once).get("cancelled"))
        return False


def unchecked(cause: object, *, ran: bool) -> Decision:
    """Returns the deny for what could not be checked."""
    if ran:
        return Decision("deny", f"The tool ran, but its result is withheld: sayso could not check it: {cause}")
    return Decision("deny", f"Not run: sayso could not check this call: {cause}\nThis is not a refusal: tell the user.")


def _request_id() -> str:
    return f"{time.time_ns() // 1_000_000:012x}{os.urandom(10).hex()}"


def _put_text(field: str, text: str) -> dict[str, str]:
    """Text that is not valid Unicode, as from os.fsdecode, travels as bytes."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return {f"raw_{field}": base64.b64encode(text.encode(errors="surrogateescape")).decode()}
    return {field: text}


def _get_text(message: dict[str, Any], field: str) -> str:
    if raw := message.get(f"raw{field.title()}"):
        return base64.b64decode(raw).decode(errors="surrogateescape")
    return str(message.get(field, ""))


def _result(result: str | Sequence[str], is_error: bool) -> dict[str, Any]:
    return {"parts": [result] if isinstance(result, str) else result, "isError": is_error}


def _subject(call: Call, result: dict[str, Any] | None) -> dict[str, Any]:
    fields = dict(vars(call))
    arguments = fields.pop("arguments")
    if arguments is None:
        fields["completeness"] = "COMPLETENESS_UNKNOWN"
        fields["arguments"] = json.dumps({"python_call_id": call.call_id})  # It tells one such call from the next.
    else:
        text = (
            arguments
            if isinstance(arguments, str)
            else json.dumps(dict(arguments), ensure_ascii=False, allow_nan=False)
        )
        fields |= _put_text("arguments", text)
    if result is None:
        return {"call": fields}
    return {"call": fields, "result": result | {"parts": [_put_text("text", part) for part in result["parts"]]}}


def _decision(d: dict[str, Any], result: dict[str, Any] | None, seam: Seam) -> Decision:
    """Reads the gate's answer. A verdict that is unknown, or that cannot be carried out, is not a yes."""
    verdict, arguments, parts = d.get("verdict"), None, None
    if verdict == "VERDICT_REWRITE" and result is None:
        arguments = json.loads(_get_text(d, "arguments"))
        if not isinstance(arguments, dict) or not seam.rewrite_call:
            raise ValueError("the gate's rewrite cannot be used")
    elif verdict == "VERDICT_REWRITE":
        parts = tuple(_get_text(part, "text") for part in d["result"].get("parts", ()))
        if result is None or len(parts) != len(result["parts"]):
            raise ValueError("the gate's rewrite cannot be used")
    elif verdict not in ("VERDICT_ALLOW", "VERDICT_DENY"):
        raise ValueError("the gate's verdict is unknown: upgrade this client")
    return Decision(
        "allow" if verdict == "VERDICT_ALLOW" else "rewrite" if verdict == "VERDICT_REWRITE" else "deny",
        message=d.get("message", ""),
        arguments=arguments,
        parts=parts,
        decided_by=str(d.get("decidedBy", "")).removeprefix("DECIDED_BY_").lower(),
        reasons=tuple(Reason(r.get("rule", ""), r.get("text", ""), r.get("instead", "")) for r in d.get("reasons", ())),
        retryable=d.get("retryable", False),
        stop=d.get("stop", False),
        id=d.get("id", ""),
        approval_id=d.get("approvalId", ""),
    )
