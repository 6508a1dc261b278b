import asyncio
import concurrent.futures
import http.server
import pathlib
import threading
import unittest
from typing import Any

import sayso
from support import PATIENCE, SECRET, answer, approvals, eventually, pending, restart_server


class ClientTest(unittest.TestCase):
    def setUp(self) -> None:
        self.gate = sayso.Client(restart_patience=PATIENCE)
        self.pool = concurrent.futures.ThreadPoolExecutor()
        self.addCleanup(self.gate.close)
        self.addCleanup(self.pool.shutdown, wait=False)

    def test_rules_answer(self) -> None:
        self.assertTrue(self.gate.check_call(sayso.Call("Bash", {"command": "ls"}, cwd="/work/app")))
        denied = self.gate.check_call(sayso.Call("launch", {}))
        self.assertFalse(denied)
        self.assertEqual((denied.decided_by, denied.reasons[0].rule), ("rule", "team.no_launch"))
        self.assertIn("Not today.", denied.message)
        rewritten = self.gate.check_call(sayso.Call("lookup", {"limit": 500, "id": 2**63 + 1}))
        self.assertEqual(rewritten.arguments, {"limit": 10, "id": 2**63 + 1})

    def test_a_result_keeps_its_shape_and_its_bytes(self) -> None:
        parts = self.gate.check_result(sayso.Call("lookup", {}), ["", f"caf\udce9 {SECRET}"]).parts
        assert parts is not None
        self.assertEqual(parts[0], "")
        self.assertTrue(parts[1].startswith("caf\udce9 "))
        self.assertNotIn(SECRET, parts[1])

    def test_unknown_arguments_are_not_empty(self) -> None:
        self.assertTrue(self.gate.check_call(sayso.Call("lookup", {})))
        self.assertFalse(self.gate.check_call(sayso.Call("lookup", None), wait=0))

    def test_a_wait_outlives_a_restart(self) -> None:
        waiting = self.pool.submit(self.gate.check_call, sayso.Call("deploy_1", {}))
        approval = pending("deploy_1")
        restart_server()
        answer(approval, "APPROVE")
        self.assertEqual((waiting.result(PATIENCE).verdict, waiting.result().decided_by), ("allow", "person"))

    def test_the_same_call_collects_a_later_answer(self) -> None:
        call = sayso.Call("deploy_2", {})
        early = self.gate.check_call(call, wait=0)
        self.assertTrue(early.retryable and not early.allowed)
        answer(early.approval_id, "REJECT", text="Use staging.")
        self.assertIn("Use staging.", self.gate.check_call(call).message)
        self.assertTrue(self.gate.cancel(self.gate.check_call(sayso.Call("deploy_3", {}), wait=0).approval_id))

    def test_cancelling_a_task_withdraws_its_question(self) -> None:
        async def give_up() -> str:
            task = asyncio.create_task(self.gate.acheck_call(sayso.Call("deploy_4", {})))
            approval = await asyncio.to_thread(pending, "deploy_4")
            task.cancel()
            return approval

        approval = asyncio.run(give_up())
        eventually(lambda: approvals("Get", id=approval)["approval"]["state"] == "APPROVAL_STATE_CANCELLED")

    def test_a_strict_session_names_what_skipped_its_hook(self) -> None:
        session = self.gate.open_session(strict=True, ttl=600)
        self.assertNotIn(session.token, repr(session))
        with sayso.Client(token=session.token) as rollout:
            self.assertTrue(rollout.check_call(sayso.Call("lookup", {}, call_id="c1")))
            self.assertEqual([v.call_id for v in self.gate.close_session(session.id)], ["c1"])
            self.assertFalse(rollout.check_call(sayso.Call("lookup", {})))

    def test_bad_input_denies(self) -> None:
        for arguments in ({"n": float("nan")}, {"f": object()}, "{", "[" * 100_000, {"text": "x" * (17 << 20)}):
            self.assertFalse(self.gate.check_call(sayso.Call("lookup", arguments)))
        with sayso.Client(token="wrong") as stranger:
            self.assertRegex(stranger.check_call(sayso.Call("lookup", {})).message, "^Not run.*token")
            self.assertRaises(sayso.GateError, stranger.open_session)

    def test_no_answer_is_never_a_yes(self) -> None:
        replies = [
            b"",
            b"[]",
            b"{}",
            b'{"decision":{"verdict":"VERDICT_ASK"}}',
            b'{"decision":{"verdict":"VERDICT_REWRITE"}}',
        ]

        class Impostor(http.server.BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                self.rfile.read(int(self.headers["Content-Length"]))
                self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + replies.pop())

        with http.server.HTTPServer(("127.0.0.1", 0), Impostor) as server:
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            gate = sayso.Client(f"http://127.0.0.1:{server.server_port}")
            while replies:
                self.assertFalse(gate.check_call(sayso.Call("lookup", {})))
            server.shutdown()
        self.assertRegex(gate.check_result(sayso.Call("lookup", {}), "x").message, "The tool ran.*cannot reach")


class GuardTest(unittest.TestCase):
    def test_a_denied_call_does_not_run(self) -> None:
        @sayso.guard(name="Bash")
        def run(command: str) -> None:
            self.fail(command)

        with self.assertRaisesRegex(sayso.Denied, "Not run: git push --force") as caught:
            run("git push --force origin main")
        self.assertFalse(caught.exception.ran)

    def test_a_rewrite_is_what_runs(self) -> None:
        @sayso.guard(ignore=["context"])
        def lookup(context: object, /, where: pathlib.Path, limit: int = 500, **more: Any) -> list[Any]:
            return [context, where, limit, more]

        where = pathlib.Path("notes")
        self.assertEqual(lookup(self, where, order="new"), [self, where, 10, {"order": "new"}])

    def test_results_and_exceptions_are_masked(self) -> None:
        @sayso.guard
        async def lookup(kind: str) -> Any:
            if kind in ("secret", "plain"):
                raise KeyError(SECRET if kind == "secret" else "x")
            return {"text": SECRET, "dict": {"n": 1, "found": SECRET}, "bytes": SECRET.encode(), "lazy": iter("x")}[
                kind
            ]

        for kind, shape in (("text", str), ("dict", dict), ("bytes", bytes)):
            result = asyncio.run(lookup(kind))
            self.assertIsInstance(result, shape)
            self.assertNotIn(SECRET, repr(result))
        self.assertRaises(KeyError, asyncio.run, lookup("plain"))
        self.assertRaisesRegex(sayso.Denied, "withheld", asyncio.run, lookup("lazy"))
        with self.assertRaises(RuntimeError) as caught:
            asyncio.run(lookup("secret"))
        self.assertNotIn(SECRET, f"{caught.exception} {caught.exception.__context__}")

    def test_an_approvers_edit_and_note_arrive(self) -> None:
        @sayso.guard
        def deploy_5(to: str) -> str:
            return "sent to " + to

        def approve() -> None:
            answer(pending("deploy_5"), "APPROVE", arguments='{"to": "staging"}', text="Watch the logs.")

        threading.Thread(target=approve, daemon=True).start()
        with sayso.session("chat-1"):
            self.assertRegex(deploy_5("production"), r"(?s)^sent to staging\n.*Watch the logs\.")
