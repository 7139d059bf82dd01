// The entry of the document that a host with MCP Apps shows beside a tool's result.

import "../styles/tokens.css";
import "../styles/base.css";
import "../components/components.css";
import "./apps.css";
import { createRoot } from "react-dom/client";
import { HostContext } from "../hooks/useHost.ts";
import { keepAddressInMemory } from "../services/address.ts";
import { Dataframes } from "../services/dataframes.ts";
import { AppHost } from "./app-host.ts";
import { Frame } from "./Frame.tsx";
import { followHostTheme, submitFormsByScript } from "./sandbox.ts";
import type { ViewedTool } from "./views.tsx";

keepAddressInMemory();
submitFormsByScript();

const host = new AppHost();
followHostTheme(undefined);
host.app.addEventListener("hostcontextchanged", () => followHostTheme(host.app.getHostContext()));

const root = createRoot(document.getElementById("root") as HTMLElement);
// Unmounting cancels the calls under way.
host.app.onteardown = () => {
  root.unmount();
  return {};
};
await host.connect();
followHostTheme(host.app.getHostContext());
root.render(
  <HostContext value={{ host, dataframes: new Dataframes(host) }}>
    <Frame host={host} tool={document.documentElement.dataset.tool as ViewedTool} />
  </HostContext>,
);
