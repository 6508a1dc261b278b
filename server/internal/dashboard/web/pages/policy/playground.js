// Judges any call as a dry run, and shows how.

import { call } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { resultText } from "../../lib/format.js";
import { indent, objectProblem } from "../../lib/json.js";
import { argumentChanges, reasonList, verdictBadge } from "../../ui/call.js";
import { beforeAndAfter, regoBlock, textBlock } from "../../ui/code.js";
import { codeArea, field, input, select } from "../../ui/controls.js";
import { loader, notice, panel, section } from "../../ui/layout.js";

const TYPING_MS = 300;

/** @param {AbortSignal} signal */
export function playground(signal) {
  const kind = select({ name: "kind", "aria-label": "Kind of call" }, [
    ["shell", "Shell command"],
    ["tool", "Any tool"],
  ]);
  const command = codeArea({ name: "command", rows: 2, placeholder: "git push --force origin main" });
  const tool = input({ name: "tool", value: "Read" });
  const server = input({ name: "server" });
  const json = codeArea({ name: "arguments", rows: 3 }, '{"file_path": ".env"}');
  const cwd = input({ name: "cwd", value: "/home/dev/project" });
  const home = input({ name: "home", value: "/home/dev" });
  const branch = input({ name: "branch" });
  const user = input({ name: "user" });
  const groups = input({ name: "groups" });
  const labels = input({ name: "labels" });
  const result = codeArea({ name: "result", rows: 2 });
  const shellFields = field("Command", command);
  const toolFields = h(
    "div",
    { class: "stack", hidden: true },
    h("div", "field-grid", field("Tool", tool), field("MCP server", server)),
    field("Arguments, as JSON", json),
  );

  const output = loader(signal, async (loading) => {
    const shell = kind.value === "shell";
    if (shell && !command.value.trim())
      return h(
        "p",
        "muted",
        "Type a call to see its actions and the rules that fire. Nothing runs, nothing is recorded, and nobody is asked.",
      );
    const problem = !shell && objectProblem(json.value);
    if (problem) return notice("ask", problem);
    const list = (/** @type {HTMLInputElement} */ { value }) => value.split(/[\s,]+/).filter(Boolean);
    /** @type {api.ExplainRequest} */
    const request = {
      call: {
        ...(shell
          ? { tool: "Bash", arguments: JSON.stringify({ command: command.value }) }
          : { tool: tool.value, server: server.value, arguments: json.value }),
        cwd: cwd.value,
        home: home.value,
        git: branch.value ? { branch: branch.value } : undefined,
      },
      result: result.value ? { parts: [{ text: result.value }] } : undefined,
      caller: user.value || groups.value ? { name: "playground", user: user.value, groups: list(groups) } : undefined,
      session: { labels: list(labels) },
    };
    return explanation(request, await call("PolicyService/Explain", request, loading));
  });
  output.element.classList.add("explanation");
  output.element.ariaLive = "polite";
  output.load();

  let timer = 0;
  const oninput = () => {
    shellFields.hidden = kind.value !== "shell";
    toolFields.hidden = kind.value === "shell";
    clearTimeout(timer);
    timer = setTimeout(output.load, TYPING_MS);
  };
  kind.addEventListener("input", oninput);
  const circumstances = h(
    "div",
    "field-grid",
    field("Workspace", cwd),
    field("Home", home),
    field("Git branch", branch),
    field("Session labels", labels),
    field("Agent's user", user),
    field("Agent's groups", groups),
  );
  const form = h(
    "form",
    { class: "stack", oninput, onsubmit: (event) => event.preventDefault() },
    shellFields,
    toolFields,
    h(
      "details",
      "fold",
      h("summary", "", "Workspace, caller and result"),
      h("div", "stack", circumstances, field("A result to judge", result)),
    ),
  );
  return { element: panel("Playground", kind, form, output.element), judge: output.load };
}

/**
 * @param {api.ExplainRequest} request
 * @param {api.ExplainResponse} response
 */
function explanation(request, { decision, actions = [] }) {
  return [
    h("div", "cluster verdict", h("strong", "", "Verdict"), verdictBadge(decision?.verdict)),
    decision?.message && h("blockquote", "", decision.message),
    decision?.arguments && argumentChanges(request.call?.arguments, decision.arguments),
    decision?.result && beforeAndAfter("result", resultText(request.result), resultText(decision.result)),
    actions.length > 0 ? section("Actions", actions.map(explainedAction)) : reasonList(decision?.reasons ?? []),
  ];
}

/** @param {api.ExplainedAction} explained */
function explainedAction({ action, verdict, reasons = [], except }) {
  return h(
    "div",
    "action stack",
    h("div", "cluster", verdictBadge(verdict), h("span", "badge", action?.kind), h("code", "", action?.text)),
    reasons.length > 0 ? reasonList(reasons) : h("p", "muted", "No rule covers this action."),
    except && h("details", "fold", h("summary", "", "The rule that would let it through"), regoBlock("except", except)),
    action?.json &&
      h("details", "fold", h("summary", "", "What rules see"), textBlock("input.action", indent(action.json))),
  );
}
