import type { Plugin } from "@opencode-ai/plugin";
import { ask, type Call, rewrite } from "../plugin/ask.ts";

/** What an MCP tool returns. opencode's types describe only the result of its own tools. */
interface McpResult {
  content?: object[];
  structuredContent?: unknown;
  isError?: boolean;
}

export const Sayso: Plugin = async ({ client, directory }) => {
  // opencode can add nothing to a call, so what the model must know about one waits for its result.
  const notes = new Map<string, string>();
  let servers: string[] = [];

  function callOf(input: { tool: string; sessionID: string; callID: string }, args: object): Call {
    const server = servers.find((name) => input.tool.startsWith(`${name.replace(/[^\w-]/g, "_")}_`));
    return {
      session_id: input.sessionID,
      tool_use_id: input.callID,
      tool_name: server === undefined ? input.tool : input.tool.slice(server.length + 1),
      tool_input: args,
      server,
      cwd: directory,
    };
  }

  function stop(session: string): void {
    client.session.abort({ path: { id: session } }).catch(() => {}); // The call is denied all the same.
  }

  return {
    async config(config) {
      servers = Object.keys(config.mcp ?? {}).sort((a, b) => b.length - a.length);
    },

    async "tool.execute.before"(input, output) {
      const slow = setTimeout(() => {
        const body = { message: "Waiting for an answer in sayso", variant: "info" as const };
        client.tui.showToast({ body }).catch(() => {}); // A headless run has nowhere to show it.
      }, 1000);
      const answer = await ask({ ...callOf(input, output.args), event: "call" });
      clearTimeout(slow);
      if (answer.verdict !== "allow" && answer.verdict !== "rewrite") {
        if (answer.stop) {
          stop(input.sessionID);
        }
        throw new Error(answer.message);
      }
      rewrite(output.args, answer.input);
      if (answer.message) {
        notes.set(input.callID, answer.message);
      }
    },

    async "tool.execute.after"(input, output) {
      const note = notes.get(input.callID);
      notes.delete(input.callID);
      const result: typeof output & McpResult = output;
      const answer = await ask<string | object[]>({
        ...callOf(input, input.args),
        event: "result",
        output: result.content ?? result.output,
        is_error: result.isError === true || Boolean(result.metadata?.exit),
      });
      const added = [note, answer.message].filter((text) => text);
      if (answer.verdict !== "allow" && answer.output === undefined) {
        if (answer.stop) {
          stop(input.sessionID);
        }
        throw new Error(added.join("\n\n"));
      }
      const shown = answer.output ?? result.content ?? result.output;
      if (Array.isArray(shown)) {
        result.content = [...shown, ...added.map((text) => ({ type: "text", text }))];
      } else {
        result.output = [shown, ...added].join("\n\n");
      }
      if (answer.output !== undefined) {
        // These repeat the output, and are saved with the session.
        result.structuredContent = undefined;
        result.metadata = { ...result.metadata, output: undefined, preview: undefined };
      }
    },
  };
};
