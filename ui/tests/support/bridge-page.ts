// The script of a host's page: the official AppBridge, and one frame under the default policy.

import {
  AppBridge,
  type McpUiHostCapabilities,
  type McpUiHostContext,
  PostMessageTransport,
} from "@modelcontextprotocol/ext-apps/app-bridge";

declare global {
  /** The test gives the page these two. */
  function callTool(params: object): Promise<never>;
  function hearContext(params: object): Promise<void>;
  var bridge: AppBridge;
  var showApp: typeof show;
}

// What the specification gives a resource that declares no `csp`.
const POLICY =
  "default-src 'none'; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; media-src 'self' data:; connect-src 'none'";

/** Resolves once the view has said that it is ready. */
async function show(html: string, can: McpUiHostCapabilities, hostContext: McpUiHostContext) {
  const frame = document.createElement("iframe");
  frame.sandbox.add("allow-scripts");
  // The frame starts tall, as a click can miss its aim while a frame grows.
  frame.style.cssText = "width: 100%; min-height: 100vh; border: 0";
  document.body.style.margin = "0";
  document.body.replaceChildren(frame);

  await globalThis.bridge?.close();
  globalThis.bridge = new AppBridge(null, { name: "test", version: "1" }, can, { hostContext });
  bridge.oncalltool = (params) => callTool(params);
  bridge.onupdatemodelcontext = (params) => hearContext(params).then(() => ({}));
  bridge.onrequestdisplaymode = async ({ mode }) => ({ mode });
  bridge.onsizechange = ({ height }) => frame.style.setProperty("height", `${height}px`);
  const ready = new Promise<void>((resolve) =>
    bridge.addEventListener("initialized", () => resolve()),
  );
  const view = frame.contentWindow as Window;
  await bridge.connect(new PostMessageTransport(view, view));
  const policy = `<meta http-equiv="Content-Security-Policy" content="${POLICY}">`;
  frame.srcdoc = html.replace("<head>", `<head>${policy}`);
  await ready;
}

globalThis.showApp = show;
