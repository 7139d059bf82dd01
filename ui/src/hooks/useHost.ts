import { createContext, use } from "react";
import type { Dataframes } from "../services/dataframes.ts";
import type { Host, ToolName } from "../services/host.ts";

export const HostContext = createContext<{ host: Host; dataframes: Dataframes } | null>(null);

export function useConnection() {
  const connection = use(HostContext);
  if (!connection) throw new Error("A view must be inside a HostContext.");
  return connection;
}

export function useHost(): Host {
  return useConnection().host;
}

/** A tool is offered only where its source is configured, and `--tools` may leave out any. */
export function useOffers(): (tool: ToolName) => boolean {
  const { tools } = useHost().server;
  return (tool) => tools.includes(tool);
}
