// A host with MCP Apps: the official client on stdio, and a page with the official AppBridge.

import { join } from "node:path";
import { Client, type Tool } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import type { McpUiHostCapabilities, McpUiHostContext } from "@modelcontextprotocol/ext-apps";
import type { Frame, Page } from "playwright-core";
import { build, type Rolldown } from "vite";
import type {} from "./bridge-page.ts";
import { environmentOf, LABPORT } from "./labport.ts";

type Args = Record<string, unknown>;
type Result = Awaited<ReturnType<Client["callTool"]>>;

export async function connectAsHost(args: string[], home: string): Promise<Client> {
  const extensions = { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } };
  const client = new Client({ name: "test", version: "1" }, { capabilities: { extensions } });
  const env = environmentOf(home);
  await client.connect(
    new StdioClientTransport({ command: LABPORT, args: ["serve", ...args], env }),
  );
  return client;
}

async function bridgeScript(): Promise<string> {
  const input = join(import.meta.dirname, "bridge-page.ts");
  const { output } = (await build({
    configFile: false,
    logLevel: "error",
    build: { write: false, minify: false, rolldownOptions: { input, output: { format: "iife" } } },
  })) as Rolldown.RolldownOutput;
  return output[0].code;
}

let script: Promise<string> | undefined;

export class TestHost {
  /** The calls that the view has made. */
  calls: { name: string; arguments?: Args }[] = [];
  /** Each `ui/update-model-context`. */
  contexts: { content?: { text: string }[]; structuredContent?: Args }[] = [];
  can: McpUiHostCapabilities = {
    serverTools: {},
    updateModelContext: { text: {}, structuredContent: {} },
  };
  context: McpUiHostContext = { theme: "light" };
  /** What the host does to each result that it passes on. */
  alter = (result: Result): Result => result;
  readonly page: Page;
  readonly client: Client;
  #tools?: Tool[];

  private constructor(page: Page, client: Client) {
    this.page = page;
    this.client = client;
  }

  static async on(page: Page, client: Client): Promise<TestHost> {
    const host = new TestHost(page, client);
    await page.setViewportSize({ width: 760, height: 900 });
    await page.exposeFunction(
      "callTool",
      async ({ name, arguments: args }: TestHost["calls"][0]) => {
        host.calls.push({ name, arguments: args });
        return host.alter(await client.callTool({ name, arguments: args }));
      },
    );
    await page.exposeFunction("hearContext", (context: never) => host.contexts.push(context));
    script ??= bridgeScript();
    await page.addScriptTag({ content: await script });
    return host;
  }

  get view(): Frame {
    return this.page.frames()[1] as Frame;
  }

  /** The last selection, as the model would read it in the text. */
  readonly selection = () =>
    JSON.parse(this.contexts.at(-1)?.content?.[0]?.text.split("\n")[1] ?? "null");

  /** Loads the view that the tool names, and sends it the arguments. */
  async open(name: string, args: Args): Promise<void> {
    this.#tools ??= (await this.client.listTools()).tools;
    const { resourceUri: uri } = Object(this.#tools.find((tool) => tool.name === name)?._meta?.ui);
    const [content] = (await this.client.readResource({ uri })).contents;
    [this.calls, this.contexts] = [[], []];
    const given = JSON.stringify([Object(content).text, this.can, this.context]);
    await this.page.evaluate(
      (text) => showApp(...(JSON.parse(text) as Parameters<typeof showApp>)),
      given,
    );
    await this.page.evaluate((input) => bridge.sendToolInput(input), { arguments: args });
  }

  /** Shows a call's result. It makes the call, unless the result is `earlier`. */
  async show(name: string, args: Args, earlier?: Result): Promise<Result> {
    const result = earlier ?? (await this.client.callTool({ name, arguments: args }));
    await this.open(name, args);
    const text = JSON.stringify(this.alter(result));
    await this.page.evaluate((given) => bridge.sendToolResult(JSON.parse(given)), text);
    await this.view.getByText("Waiting for labport").waitFor({ state: "detached" });
    return result;
  }

  /** From now on the frame is just as tall as the view asks to be. */
  async fitFrame(): Promise<void> {
    await this.page.locator("iframe").evaluate(({ style }) => style.removeProperty("min-height"));
  }

  async setContext(changes: McpUiHostContext): Promise<void> {
    this.context = { ...this.context, ...changes };
    await this.page.evaluate(
      (text) => bridge.setHostContext(JSON.parse(text)),
      JSON.stringify(this.context),
    );
  }
}
