import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";
import { type Labport, startLabport } from "./labport.ts";

/** Serves on loopback until the test ends, and gives the origin. */
export async function serveForTest(listener: RequestListener): Promise<string> {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    server.close().closeAllConnections();
  });
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** A labport of the test's own. */
export async function labportForTest(...given: Parameters<typeof startLabport>): Promise<Labport> {
  const labport = await startLabport(...given);
  onTestFinished(labport.stop);
  return labport;
}

/** Removes the console's lines about requests that the test has caused to fail. */
export function forgiveFailedRequests(errors: string[]): void {
  const others = errors.filter((error) => !error.startsWith("Failed to load resource"));
  errors.splice(0, errors.length, ...others);
}
