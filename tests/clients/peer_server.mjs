// The benchmark's peer: one trivial tool on the official SDK. It prints its loopback port.
import { createServer } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";

const handler = createMcpHandler(() => {
  const server = new McpServer({ name: "peer", version: "1" });
  server.registerTool("server_info", { description: "Says ok." }, async () => ({
    content: [{ type: "text", text: "ok" }],
  }));
  return server;
});
const http = createServer(toNodeHandler(handler));
http.listen(0, "127.0.0.1", () => console.error(JSON.stringify({ port: http.address().port })));
