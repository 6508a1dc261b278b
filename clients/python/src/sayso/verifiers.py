"""Full policy for a verifiers task: `class MyTask(sayso.verifiers.Gated, vf.Task)`.

verifiers runs request interceptors before a tool, with an empty tool message at the end, and again with its result.
Unlike the tool hooks' own requests, an interceptor can read the call's arguments.
"""

import functools
import weakref
from dataclasses import dataclass, field
from typing import Any, ClassVar

import verifiers.v1 as vf

from ._client import Client
from ._types import Call, Decision, Seam

__all__ = ["Gated"]

# Before a tool runs, the only thing that can be changed is to put text in place of its result.
_BEFORE = Seam(rewrite_call=False, add_context=False)
_default_client = functools.cache(Client)


@dataclass
class _Step:
    """What is known of one call. An empty result looks like the hook before it, so this tells them apart."""

    refused: bool = False
    reported: Any = None
    approved: Any = None


@dataclass
class _Rollout:
    steps: dict[str, _Step] = field(default_factory=dict)
    stopped: bool = False


_rollouts: dict[int, _Rollout] = {}


def _rollout(trace: vf.Trace) -> _Rollout:
    if id(trace) not in _rollouts:
        _rollouts[id(trace)] = _Rollout()
        weakref.finalize(trace, _rollouts.pop, id(trace))
    return _rollouts[id(trace)]


class Gated:
    """A mixin for `vf.Task` that asks sayso about every tool call and result. Each rollout is a session."""

    sayso_client: ClassVar[Client | None] = None
    """None asks SAYSO_URL with SAYSO_TOKEN."""
    sayso_cwd: ClassVar[str] = ""
    """The absolute folder that tools run in, inside the runtime."""
    sayso_wait: ClassVar[float | None] = None
    """How many seconds a call may wait for a person. None waits until the approval expires."""
    sayso_results_only: ClassVar[bool] = False
    """Accept a harness with no hook before its tools. Otherwise a result that skipped the hook fails the rollout."""

    @vf.intercept
    async def sayso_gate(self, request: vf.Request, trace: vf.Trace) -> Any:
        messages = list(request.messages)
        turn = max((i for i, m in enumerate(messages) if isinstance(m, vf.AssistantMessage)), default=None)
        if turn is None:
            return None
        rollout, calls = _rollout(trace), {c.id: c for c in messages[turn].tool_calls or ()}
        for at in range(turn + 1, len(messages)):
            message = messages[at]
            if not isinstance(message, vf.ToolMessage):
                continue
            if message.tool_call_id not in calls:
                raise ValueError(f"tool result {message.tool_call_id!r} belongs to no call of the latest turn")
            made = calls[message.tool_call_id]
            call = Call(made.name, made.arguments, str(trace.id), made.id, cwd=self.sayso_cwd, harness="verifiers")
            key = f"{turn} {made.id} {hash((made.name, made.arguments))}"  # Models reuse ids from turn to turn.
            content = await self._sayso_content(rollout, key, call, message.content)
            if content != message.content:
                messages[at] = message.model_copy(update={"content": content})
        return None if messages == list(request.messages) else request.model_copy(update={"messages": messages})

    @vf.stop
    def sayso_stop(self, request: vf.Request, trace: vf.Trace) -> bool:
        return _rollout(trace).stopped

    async def _sayso_content(self, rollout: _Rollout, key: str, call: Call, content: Any) -> Any:
        """Returns what a tool message is to hold."""
        gate, step = self.sayso_client or _default_client(), rollout.steps.get(key)
        if step is None and not self.sayso_results_only:
            if content:
                raise RuntimeError(
                    f"{call.tool} ran without asking sayso: use a harness with tool hooks, or set sayso_results_only"
                )
            decision = await gate.acheck_call(call, seam=_BEFORE, wait=self.sayso_wait)
            rollout.stopped |= decision.stop
            rollout.steps[key] = _Step() if decision.allowed else _Step(refused=True, approved=_refusal(decision))
            return content if decision.allowed else _refusal(decision)
        if step is not None and step.refused:
            return content or step.approved
        if step is not None and step.approved is not None and content in (step.reported, step.approved):
            return step.approved
        texts = [content] if isinstance(content, str) else [part.text for part in content if part.type == "text"]
        decision = await gate.acheck_result(call, texts, wait=self.sayso_wait)
        rollout.stopped |= decision.stop
        step = rollout.steps[key] = _Step(reported=content, approved=_approved(content, decision))
        return step.approved


def _refusal(decision: Decision) -> str:
    return decision.message or "sayso refused this."  # Empty text would let the tool run.


def _approved(content: Any, decision: Decision) -> Any:
    if not decision.allowed:
        return _refusal(decision)
    if isinstance(content, str):
        text = content if decision.parts is None else decision.parts[0]
        return f"{text}\n\n{decision.message}" if decision.message else text
    if decision.parts is not None:
        texts = iter(decision.parts)
        content = [part.model_copy(update={"text": next(texts)}) if part.type == "text" else part for part in content]
    return [*content, vf.TextContentPart(text=decision.message)] if decision.message else content
