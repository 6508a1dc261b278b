// A whole client of the approval stream, to start your own dashboard from. See ../api.md.

const form = document.querySelector("form");
const statusLine = document.querySelector("[role=status]");
const items = new Map();

async function post(method, type, body) {
  const response = await fetch(new URL(`/sayso.v1.ApprovalService/${method}`, form.server.value), {
    method: "POST",
    headers: { Authorization: `Bearer ${form.token.value}`, "Content-Type": type },
    body,
  });
  if (!response.ok) throw new Error((await response.json()).message);
  return response;
}

// Each message travels in an envelope: one byte of flags, four of length (big-endian), then JSON.
async function* watch() {
  const emptyRequest = new Blob([new Uint8Array([0, 0, 0, 0, 2]), "{}"]);
  const reader = (await post("Watch", "application/connect+json", emptyRequest)).body.getReader();
  let bytes = new Uint8Array();
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    bytes = new Uint8Array(await new Blob([bytes, chunk.value]).arrayBuffer());
    while (bytes.length >= 5) {
      const end = 5 + new DataView(bytes.buffer, bytes.byteOffset).getUint32(1);
      if (bytes.length < end) break;
      const message = JSON.parse(new TextDecoder().decode(bytes.subarray(5, end)));
      if (bytes[0] & 2) throw new Error(message.error?.message ?? "the stream ended");
      bytes = bytes.subarray(end);
      yield message;
    }
  }
}

// Everything in an approval is the agent's text: use textContent, never markup.
function show({ id, revision, state, canApprove, summary = [], call, result }) {
  if (!items.has(id)) {
    items.set(id, document.querySelector("template").content.firstElementChild.cloneNode(true));
    document.querySelector("ul").append(items.get(id));
  }
  const item = items.get(id);
  const output = item.querySelector("output");
  item.querySelector("strong").textContent = summary.join("; ");
  item.querySelector("pre").textContent = [call.arguments, ...(result?.parts ?? []).map(({ text }) => text)].join("\n");
  output.textContent = state.replace("APPROVAL_STATE_", "").toLowerCase();
  for (const button of item.querySelectorAll("button")) {
    button.disabled = button.value === "RESOLUTION_APPROVE" ? !canApprove : state !== "APPROVAL_STATE_PENDING";
    // The revision makes the server refuse a yes to a call that was edited since it was shown.
    const answer = JSON.stringify({ id, revision, resolution: button.value, channel: "example" });
    button.onclick = () =>
      post("Resolve", "application/json", answer).catch((error) => {
        output.textContent = error.message;
      });
  }
}

form.onsubmit = async (event) => {
  event.preventDefault();
  form.querySelector("button").disabled = true;
  for (;;) {
    try {
      for await (const { approval, synced } of watch()) {
        if (approval) show(approval);
        if (synced) statusLine.textContent = "Watching.";
      }
    } catch (error) {
      statusLine.textContent = `Reconnecting: ${error.message}`;
    }
    // The next watch starts with a new snapshot.
    items.clear();
    document.querySelector("ul").replaceChildren();
    await new Promise((resolve) => setTimeout(resolve, 2000));
  }
};
