// Uses OneCLI's SDK as NanoClaw does. In place of a card it prints the request, and approves only a POST.
const { OneCLI } = require("@onecli-sh/sdk");

new OneCLI().configureManualApproval(async (request) => {
  console.log(request.agent.externalId, request.method, request.url, request.timeoutSeconds);
  return request.method === "POST" ? "approve" : "deny";
});
