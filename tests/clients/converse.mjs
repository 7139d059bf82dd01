// Usage: node converse.mjs PLAN. Lists the tools and makes calls with an official client.
//
// PLAN is JSON: {client: "v1" | "v2-legacy" | "v2-modern", target: URL or [command, ...args],
// env?, token?, replicas?, calls: [{name, arguments?, confirm?}]}. `confirm` answers a form.
// Requests go to the URLs in `replicas` in turn, as through a load balancer.
const plan = JSON.parse(process.argv[2]);

async function load() {
  const modules =
    plan.client === "v1"
      ? [
          "sdk/client/index.js",
          "sdk/client/stdio.js",
          "sdk/client/streamableHttp.js",
          "sdk/types.js",
        ]
      : ["client", "client/stdio"];
  const loaded = await Promise.all(modules.map((name) => import(`@modelcontextprotocol/${name}`)));
  return Object.assign({}, ...loaded);
}

const sdk = await load();
const options = { capabilities: { elicitation: {} } };
if (plan.client === "v2-modern") options.versionNegotiation = { mode: "auto" };
const client = new sdk.Client({ name: "test", version: "1" }, options);
const said = { questions: [], results: [], errors: [] };
client.onerror = (error) => said.errors.push(String(error));

let confirm;
client.setRequestHandler(
  plan.client === "v1" ? sdk.ElicitRequestSchema : "elicitation/create",
  async (request) => {
    said.questions.push(request.params.message);
    return { action: "accept", content: { confirm } };
  },
);

const headers = plan.token ? { Authorization: `Bearer ${plan.token}` } : {};
let turn = 0;
const overHttp = {
  requestInit: { headers },
  fetch: (url, init) => fetch(plan.replicas?.[turn++ % plan.replicas.length] ?? url, init),
};
const transport = Array.isArray(plan.target)
  ? new sdk.StdioClientTransport({
      command: plan.target[0],
      args: plan.target.slice(1),
      env: plan.env,
    })
  : new sdk.StreamableHTTPClientTransport(new URL(plan.target), overHttp);
const setProtocolVersion = transport.setProtocolVersion?.bind(transport);
transport.setProtocolVersion = (revision) => {
  said.revision = revision;
  setProtocolVersion?.(revision);
};

await client.connect(transport);
said.revision = client.getNegotiatedProtocolVersion?.() ?? said.revision;
said.tools = (await client.listTools()).tools.map((tool) => tool.name);
for (const call of plan.calls) {
  confirm = call.confirm;
  said.results.push(await client.callTool({ name: call.name, arguments: call.arguments ?? {} }));
}
if (said.errors.length > 0) throw new Error(said.errors.join("\n"));
console.log(JSON.stringify(said));
await transport.terminateSession?.();
await client.close();
