import { spawn } from "node:child_process";

const command: readonly [string, ...string[]] = ["sayso-hook"];

/** A call, in the hook's words. */
export interface Call {
  session_id: string;
  tool_use_id: string;
  tool_name: string;
  tool_input: object;
  server?: string;
  cwd: string;
  project?: string;
  interactive?: boolean;
}

/** What the hook is asked. "prompting" waits for the inbox while the harness's own prompt is open. */
export type Payload<Output> = Call &
  ({ event: "call" | "prompting" | "declined" } | { event: "result"; output: Output; is_error: boolean });

/** What the hook answers. It has none for a prompt that only the person at the harness can settle. */
export interface Answer<Output = never> {
  verdict: "allow" | "rewrite" | "deny" | "ask" | "none";
  message: string;
  question?: string;
  input?: object;
  output?: Output;
  stop?: boolean;
}

/** Runs the hook. It never throws: whatever goes wrong is a deny. Aborting withdraws a pending question. */
export async function ask<Output = never>(payload: Payload<Output>, signal?: AbortSignal): Promise<Answer<Output>> {
  try {
    const text = await run(JSON.stringify(payload), signal);
    if (text === "" && (payload.event === "prompting" || payload.event === "declined")) {
      return { verdict: "none", message: "" };
    }
    const answer: Answer<Output> = JSON.parse(text);
    if (!["allow", "rewrite", "deny", "ask"].includes(answer.verdict)) {
      throw new Error("its answer has no verdict");
    }
    return answer;
  } catch (error) {
    const outcome =
      payload.event === "result"
        ? "Result withheld: the tool did run, but sayso could not check its output."
        : "Not run: sayso could not check this call.";
    return {
      verdict: "deny",
      message: `${outcome}\nWhy: the hook failed (${error}). Ask the user to run \`sayso doctor\`.`,
    };
  }
}

function run(input: string, signal?: AbortSignal): Promise<string> {
  return new Promise((resolve, reject) => {
    const [program, ...args] = command;
    const hook = spawn(program, args, { signal, windowsHide: true });
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    hook.stdout.on("data", (chunk: Buffer) => stdout.push(chunk));
    hook.stderr.on("data", (chunk: Buffer) => stderr.push(chunk));
    hook.on("error", reject);
    hook.on("close", (status) => {
      if (status === 0) {
        resolve(Buffer.concat(stdout).toString());
      } else {
        reject(new Error(Buffer.concat(stderr).toString().trim() || `exit status ${status}`));
      }
    });
    hook.stdin.on("error", () => {}); // A hook that leaves early is reported when it closes.
    hook.stdin.end(input);
  });
}

/** Puts new arguments into the harness's own object, which is the only change that it notices. */
export function rewrite(input: object, replacement: object | undefined): void {
  if (replacement !== undefined) {
    for (const key of Object.keys(input)) {
      Reflect.deleteProperty(input, key);
    }
    Object.assign(input, replacement);
  }
}
