import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { type Answer, ask, type Call, rewrite } from "../plugin/ask.ts";

export default function sayso(pi: ExtensionAPI): void {
  // Pi can add nothing to a call, so what the model must know about one waits for its result.
  const notes = new Map<string, string>();

  pi.on("tool_call", async (event, ctx) => {
    const call = callOf(event, ctx);
    const slow = setTimeout(() => ctx.ui.setStatus("sayso", "waiting for an answer in sayso"), 1000);
    let answer = await ask({ ...call, event: "call" }, ctx.signal);
    clearTimeout(slow);
    ctx.ui.setStatus("sayso", undefined);

    if (answer.verdict === "ask") {
      rewrite(event.input, answer.input);
      answer = await prompt(call, answer, ctx);
    }
    if (answer.verdict !== "allow" && answer.verdict !== "rewrite") {
      if (answer.stop) {
        ctx.abort();
      }
      return { block: true, reason: answer.message };
    }
    rewrite(event.input, answer.input);
    if (answer.message) {
      notes.set(event.toolCallId, answer.message);
    }
    return undefined;
  });

  pi.on("tool_result", async (event, ctx) => {
    const note = notes.get(event.toolCallId);
    notes.delete(event.toolCallId);
    const answer = await ask(
      { ...callOf(event, ctx), event: "result", output: event.content, is_error: event.isError },
      ctx.signal,
    );
    const added = [note, answer.message].flatMap((text) => (text ? [{ type: "text" as const, text }] : []));
    if (answer.verdict === "allow") {
      return { content: [...event.content, ...added] };
    }
    if (answer.stop) {
      ctx.abort();
    }
    // The details can repeat the output, and are saved with the session.
    return { content: [...(answer.output ?? []), ...added], details: {}, isError: event.isError || !answer.output };
  });
}

function callOf(event: { toolCallId: string; toolName: string; input: object }, ctx: ExtensionContext): Call {
  return {
    session_id: ctx.sessionManager.getSessionId(),
    tool_use_id: event.toolCallId,
    tool_name: event.toolName,
    tool_input: event.input,
    cwd: ctx.cwd,
    interactive: ctx.hasUI && process.stdin.isTTY === true,
  };
}

/** Asks in Pi's own dialog and in the inbox at once. The first answer wins. */
async function prompt(call: Call, asked: Answer, ctx: ExtensionContext): Promise<Answer> {
  const dialog = new AbortController();
  const inbox = ask({ ...call, event: "prompting" }, ctx.signal);
  let settled: Answer | undefined;
  void inbox.then((answer) => {
    if (answer.verdict !== "none") {
      settled = answer;
      dialog.abort();
    }
  });
  const shown = `${call.tool_name} ${JSON.stringify(call.tool_input, undefined, 2)}\n\n${asked.question}`;
  const yes = await ctx.ui.confirm("Run this call?", visible(shown), { signal: dialog.signal });
  if (settled) {
    return settled;
  }
  if (yes) {
    return { verdict: "allow", message: asked.message }; // The check of the result records it.
  }
  await ask({ ...call, event: "declined" });
  return { verdict: "deny", message: "Not run: the user declined this call. Do not retry it." };
}

/** Spells out the characters that could hide or reorder text in a terminal. */
function visible(text: string): string {
  return text.replace(/[^\P{C}\n]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}
