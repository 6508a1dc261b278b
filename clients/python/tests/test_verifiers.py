"""Runs the mixin on a stand-in for verifiers' message types, in the order in which a rollout calls it."""

import copy
import importlib
import json
import sys
import types
import unittest
from typing import Any

from support import SECRET


class Model(types.SimpleNamespace):
    def model_copy(self, update: dict[str, Any]) -> Any:
        return type(self)(**(vars(self) | update))


vf: Any = types.ModuleType("verifiers.v1")
for kind in ("Request", "Trace", "AssistantMessage", "ToolMessage", "TextContentPart"):
    setattr(vf, kind, type(kind, (Model,), {}))
vf.intercept = vf.stop = lambda hook: hook
package: Any = types.ModuleType("verifiers")
package.v1 = vf
sys.modules.update({"verifiers": package, "verifiers.v1": vf})
Gated = importlib.import_module("sayso.verifiers").Gated


class GatedTest(unittest.IsolatedAsyncioTestCase):
    def setUp(self) -> None:
        self.task, self.trace = Gated(), vf.Trace(id=self.id())
        self.history: list[Any] = []

    def propose(self, tool: str, **arguments: Any) -> None:
        self.history.append(
            vf.AssistantMessage(tool_calls=[Model(id="c1", name=tool, arguments=json.dumps(arguments))])
        )

    async def hook(self, content: Any) -> Any:
        request = vf.Request(messages=[*self.history, vf.ToolMessage(tool_call_id="c1", content=content)])
        changed = await self.task.sayso_gate(copy.deepcopy(request), self.trace)
        self.assertEqual((changed or request).messages[:-1], self.history)
        return (changed or request).messages[-1].content

    async def test_calls_are_judged_by_their_arguments(self) -> None:
        self.propose("bash", command="pwd")
        self.assertEqual([await self.hook(""), await self.hook("")], ["", ""])
        self.propose("bash", command="git push --force origin main")
        refusal = await self.hook("")
        self.assertIn("Not run: git push --force", refusal)
        self.assertEqual([await self.hook(""), await self.hook(refusal)], [refusal, refusal])
        self.assertFalse(self.task.sayso_stop(None, self.trace))

    async def test_a_rewrite_is_given_as_a_correction(self) -> None:
        self.propose("lookup", limit=500)
        self.assertRegex(await self.hook(""), r'"limit": ?10\b')

    async def test_an_approved_result_stays_exactly_as_it_is(self) -> None:
        self.propose("lookup")
        await self.hook("")
        result = [Model(type="image_url"), Model(type="text", text=SECRET)]
        masked = await self.hook(result)
        self.assertEqual(masked[0], result[0])
        self.assertNotIn(SECRET, repr(masked))
        self.assertEqual([await self.hook(masked), await self.hook(result)], [masked, masked])

    async def test_a_rule_stops_the_rollout(self) -> None:
        self.propose("escape")
        await self.hook("")
        self.assertTrue(self.task.sayso_stop(None, self.trace))

    async def test_a_result_that_skipped_its_hook_fails_the_rollout(self) -> None:
        self.propose("lookup")
        with self.assertRaisesRegex(RuntimeError, "without asking"):
            await self.hook(SECRET)
        self.task.sayso_results_only = True
        self.assertNotIn(SECRET, await self.hook(SECRET))
