// An OpenID provider on loopback: oidc-provider, with its own sign-in pages, which take any password.
// Usage: node provider.mjs FOLDER_WITH_NODE_MODULES. It prints its issuer, then reads the client's redirect URI.
import { once } from "node:events";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const entry = createRequire(join(process.argv[2], "package.json")).resolve("oidc-provider");
const { default: Provider } = await import(pathToFileURL(entry));

const groups = { "approver-1": ["sre", "staff"], "viewer-1": ["audit"], "outsider-1": ["staff"], "unverified-1": ["sre"] };

const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
const issuer = `http://127.0.0.1:${server.address().port}`;
console.log(issuer);

const [redirect] = await once(process.stdin, "data");
process.stdin.on("end", () => process.exit());
const provider = new Provider(issuer, {
  clients: [{ client_id: "sayso", client_secret: "the-client-secret", redirect_uris: [String(redirect).trim()] }],
  claims: { email: ["email", "email_verified"], groups: ["groups"] },
  pkce: { required: () => true },
  findAccount: (_ctx, id) => ({
    accountId: id,
    claims: () => ({ sub: id, email: `${id}@example.com`, email_verified: id !== "unverified-1", groups: groups[id] }),
  }),
});
server.on("request", provider.callback());
console.log("ready");
