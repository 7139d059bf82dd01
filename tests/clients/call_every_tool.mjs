// Usage: node call_every_tool.mjs v1|v2 COMMAND [ARG…]
// Calls each tool of a server on a.mzML and b.mzML through an official client, which checks every
// result against the tool's output schema. Prints the revision and the results.
const [version, command, ...args] = process.argv.slice(2);
const modules =
  version === "v1" ? ["sdk/client/index.js", "sdk/client/stdio.js"] : ["client", "client/stdio"];
const [{ Client }, { StdioClientTransport }] = await Promise.all(
  modules.map((name) => import(`@modelcontextprotocol/${name}`)),
);

const options = version === "v1" ? {} : { versionNegotiation: { mode: { pin: "2026-07-28" } } };
const client = new Client({ name: "test", version: "1" }, options);
client.onerror = (error) => {
  throw error;
};
await client.connect(new StdioClientTransport({ command, args }));
const { tools } = await client.listTools();

const results = {};
async function call(name, values = {}) {
  const result = await client.callTool({ name, arguments: values });
  if (result.isError) throw new Error(result.content[0].text);
  results[name] = result.structuredContent;
  return results[name];
}

const file = "a.mzML";
await call("server_info");
await call("list_files");
await call("inspect_file", { file });
await call("get_metadata", { file, section: "instruments" });
await call("summarize_run", { file });
await call("compare_runs", { files: [file, "b.mzML"] });
await call("validate_file", { file, decode_binary: true, check_index: true });
const { id } = (await call("find_spectra", { file, ms_level: 2 })).data.spectra[0];
await call("get_spectrum", { file, spectrum_id: id, include_peaks: true });
await call("get_spectra", { file, spectrum_ids: [id, "absent"] });
await call("list_chromatograms", { file });
await call("get_chromatogram", { file, chromatogram_id: "TIC" });
await call("get_array", { file, record_id: id, array_index: 1 });
const { artifact_id, uri } = (await call("export_records", { file, record_ids: [id] })).data;
await call("read_export", { artifact_id, limit: 2 });
const { job_id } = await call("start_job", { operation: "summarize_run", arguments: { file } });
while (["queued", "running"].includes((await call("get_job", { job_id })).status));
await call("cancel_job", { job_id });
await call("release_job", { job_id });

const uris = [uri, ...(await client.listResources()).resources.map((resource) => resource.uri)];
const said = {
  revision: client.getNegotiatedProtocolVersion?.() ?? null,
  tools,
  results,
  failure: await client.callTool({ name: "inspect_file", arguments: { file: "absent.mzML" } }),
  resources: await Promise.all(uris.map((uri) => client.readResource({ uri }))),
  prompt: await client.getPrompt({ name: "inspect_run", arguments: { file } }),
};
await client.close();
console.log(JSON.stringify(said));
