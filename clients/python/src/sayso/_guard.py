"""A decorator that puts any tool function behind both checks."""

import contextlib
import contextvars
import dataclasses
import functools
import inspect
import json
import os
import uuid
from collections.abc import Callable, Collection, Iterator
from typing import Any, ParamSpec, TypeVar, cast, overload

from ._client import Client, unchecked
from ._types import Call, Decision, Seam

P = ParamSpec("P")
R = TypeVar("R")

_session = contextvars.ContextVar("sayso_session", default=f"python-{uuid.uuid4().hex}")
_default_client = functools.cache(Client)
# Only a result that is text can carry a note, and which kind it is shows too late for the call's own check.
_NO_NOTES = Seam(add_context=False)


class Denied(Exception):
    """A call was not run, or its result was withheld. Show the model this exception's text."""

    def __init__(self, decision: Decision, ran: bool = False) -> None:
        super().__init__(decision, ran)
        self.decision = decision
        self.ran = ran

    def __str__(self) -> str:
        return self.decision.message


@contextlib.contextmanager
def session(session_id: str) -> Iterator[None]:
    """Names the conversation that guarded calls belong to. Otherwise the whole process is one."""
    reset = _session.set(session_id)
    try:
        yield
    finally:
        _session.reset(reset)


@overload
def guard(function: Callable[P, R], /) -> Callable[P, R]: ...
@overload
def guard(
    *, name: str = "", client: Client | None = None, wait: float | None = None, ignore: Collection[str] = ()
) -> Callable[[Callable[P, R]], Callable[P, R]]: ...
def guard(
    function: Callable[..., Any] | None = None,
    /,
    *,
    name: str = "",
    client: Client | None = None,
    wait: float | None = None,
    ignore: Collection[str] = (),
) -> Any:
    """Checks a function's arguments before it runs, and its result or exception after. It may be async.

    The tool's name is the function's, unless `name` gives one that the rules know. Parameters in `ignore`, such as
    a framework's context, are not shown to the gate; nor are `self` and `cls`. A deny raises `Denied`.
    """
    if function is None:
        return functools.partial(guard, name=name, client=client, wait=wait, ignore=ignore)
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise TypeError("sayso.guard needs a whole result to check, and a generator has none: return a list")
    signature, tool = inspect.signature(function), name or function.__name__
    hidden = {*ignore, *({"self", "cls"} & signature.parameters.keys())}

    @functools.wraps(function)
    def guarded(*args: Any, **kwargs: Any) -> Any:
        gate, use = client or _default_client(), _Use(tool, signature.bind(*args, **kwargs), hidden)
        use.admit(gate.check_call(use.call, seam=_NO_NOTES, wait=wait))
        try:
            use.returned(function(*use.bound.args, **use.bound.kwargs))
        except Exception as error:
            use.raised(error)
        return use.deliver(gate.check_result(use.call, use.text, is_error=use.failed, seam=use.seam, wait=wait))

    @functools.wraps(function)
    async def guarded_async(*args: Any, **kwargs: Any) -> Any:
        gate, use = client or _default_client(), _Use(tool, signature.bind(*args, **kwargs), hidden)
        use.admit(await gate.acheck_call(use.call, seam=_NO_NOTES, wait=wait))
        try:
            use.returned(await function(*use.bound.args, **use.bound.kwargs))
        except Exception as error:
            use.raised(error)
        return use.deliver(await gate.acheck_result(use.call, use.text, is_error=use.failed, seam=use.seam, wait=wait))

    return guarded_async if inspect.iscoroutinefunction(function) else guarded


def _plain(value: Any) -> Any:
    """Gives JSON for what has none of its own."""
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)
    if hasattr(value, "model_dump"):
        return value.model_dump()
    if inspect.isawaitable(value) or isinstance(value, Iterator):
        raise TypeError(f"a {type(value).__name__} cannot be read in advance")
    return str(value)


def _dump(value: Any) -> str:
    return json.dumps(value, default=_plain, ensure_ascii=False)


class _Use:
    """One use of a guarded function, from its arguments to what its caller gets."""

    def __init__(self, tool: str, bound: inspect.BoundArguments, hidden: set[str]) -> None:
        bound.apply_defaults()
        kinds = {p.kind: name for name, p in bound.signature.parameters.items()}
        self.bound, self.rest = bound, kinds.get(inspect.Parameter.VAR_KEYWORD)
        named = {name: value for name, value in bound.arguments.items() if name != self.rest}
        extra = bound.arguments[self.rest] if self.rest else {}
        self.shown = {name: value for name, value in (extra | named).items() if name not in hidden}
        self.hidden, self.value, self.text, self.failed, self.seam = hidden, cast(Any, None), "", False, _NO_NOTES
        self.unreadable: Exception | None = None
        try:
            arguments = _dump(self.shown)
        except (TypeError, ValueError, RecursionError) as error:
            raise Denied(unchecked(error, ran=False)) from error
        home = os.path.expanduser("~")
        self.call = Call(tool, arguments, _session.get(), uuid.uuid4().hex, cwd=os.getcwd(), home=home)

    def admit(self, decision: Decision) -> None:
        if not decision.allowed:
            raise Denied(decision)
        if decision.arguments is None:
            return
        sent, parameters = json.loads(_dump(self.shown)), self.bound.signature.parameters
        for name in sent.keys() | decision.arguments.keys():
            named = name in parameters and name != self.rest
            into = self.bound.arguments if named else self.bound.arguments.get(self.rest or "")
            if into is None or name in self.hidden:
                raise Denied(unchecked(f"its rewrite sets {name}, which the tool does not take", ran=False))
            if name not in decision.arguments:
                if named and parameters[name].default is not None:
                    raise Denied(unchecked(f"its rewrite removes {name}, which the tool needs", ran=False))
                del into[name]
            elif name not in sent or _dump(sent[name]) != _dump(decision.arguments[name]):
                into[name] = decision.arguments[name]  # What is unchanged keeps its Python type.
        self.bound.apply_defaults()
        self.call = dataclasses.replace(self.call, arguments=decision.arguments)

    def returned(self, value: Any) -> None:
        self.value = value
        if isinstance(value, str):
            self.text, self.seam = value, Seam()
        elif isinstance(value, bytes):
            self.text = _plain(value)
        else:
            try:
                self.text = _dump(value)
            except (TypeError, ValueError, RecursionError) as error:
                self.unreadable = error

    def raised(self, error: Exception) -> None:
        self.value, self.text, self.failed = error, f"{type(error).__name__}: {error}", True

    def deliver(self, decision: Decision) -> Any:
        if self.unreadable:
            raise Denied(unchecked(self.unreadable, ran=True), ran=True)
        if not decision.allowed:
            raise Denied(decision, ran=True)
        text = self.text if decision.parts is None else decision.parts[0]
        if self.failed and decision.parts is None:
            raise self.value
        if self.failed:
            raise RuntimeError(text)  # The original holds what was masked.
        if isinstance(self.value, str) and (decision.message or decision.parts):
            return f"{text}\n\n{decision.message}" if decision.message else text
        if decision.parts is None:
            return self.value
        if isinstance(self.value, bytes):
            return text.encode(errors="surrogateescape")
        try:
            return json.loads(text)
        except ValueError:
            return text
