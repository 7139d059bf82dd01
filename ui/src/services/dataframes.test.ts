import { expect, test, vi } from "vitest";
import { Dataframes } from "./dataframes.ts";
import { CallError, type CallOptions, type Host } from "./host.ts";

type Args = { name?: string; registerAs?: string; sql?: string; dataframe?: string };

/** A server that knows only which tables exist. Its loads wait for `gate`. */
function fakeServer() {
  const state = { tables: new Set<string>(), loads: 0, cancelled: 0, gate: Promise.resolve() };
  async function callTool(tool: string, args: Args, options?: CallOptions) {
    if (tool === "dataframe_drop") return state.tables.delete(args.dataframe ?? "");
    const missing = args.sql?.split(" ").find((table) => !state.tables.has(table));
    if (missing) throw new CallError("missing_table", `There is no dataframe "${missing}".`);
    const name = args.name ?? args.registerAs;
    if (!name) return { rows: [] };
    state.loads++;
    options?.signal?.addEventListener("abort", () => state.cancelled++);
    await state.gate;
    const made = tool === "load_runs" ? [name, `${name}_spectra`] : [name];
    if (made.some((one) => state.tables.has(one))) throw new CallError("register_as_clash", "");
    for (const table of made) state.tables.add(table);
    return { ...made.map((tableName) => ({ tableName })) };
  }
  const host = {
    server: { tools: ["dataframe_drop"], databases: [] },
    callTool,
  } as unknown as Host;
  const dataframes = new Dataframes(host);
  const load = async (args: object, options: CallOptions = {}) =>
    Object(await dataframes.load("load_runs", args, "runs", options))[0].tableName as string;
  const query = (sql: string) => dataframes.call("dataframe_query", { sql }, {});
  return { state, host, dataframes, load, query };
}

test("the same load is made once, until the sources are to be read again", async () => {
  const { state, dataframes, load } = fakeServer();
  const [one, two] = await Promise.all([load({}), load({})]);
  expect([two, state.loads]).toEqual([one, 1]);
  dataframes.forgetLoads();
  expect(await load({})).not.toBe(one);
});

test("a chain of lost tables is made again, once for all who need it", async () => {
  const { state, dataframes, load, query } = fakeServer();
  const runs = await load({});
  const kept = await dataframes.make("dataframe_query", { sql: `${runs}_spectra` }, "kept", {});
  const derived = Object(kept)[0].tableName;
  state.tables.clear();
  await Promise.all([query(derived), query(`${runs} ${derived}`), query(runs)]);
  expect(state.loads).toBe(4);

  state.tables.delete(`${runs}_spectra`);
  await query(`${runs}_spectra`);
  await expect(query("unheard_of")).rejects.toMatchObject({ reason: "missing_table" });
});

test("a link's recipes restore its tables elsewhere, but cannot write or take a name", async () => {
  const here = fakeServer();
  const runs = await here.load({});
  const there = fakeServer();
  there.dataframes.learn([
    ...JSON.parse(JSON.stringify(here.dataframes.recipesOf(`FROM ${runs.toUpperCase()}`))),
    ...["dataframe_save", "brapi_submit_observations", "brapi_connect"].map((tool) => ({
      tool,
      args: { name: "bait_00000" },
      tables: ["bait_00000"],
    })),
    { tool: "load_table", args: { name: "yield_table" }, tables: ["yield_table"] },
    { tool: "load_table", args: { name: "bait_11111" }, tables: ["donors"] },
    ...[
      ["a_00000", "b_00000"],
      ["b_00000", "a_00000"],
    ].map(([sql, registerAs]) => ({
      tool: "dataframe_query",
      args: { sql, registerAs },
      tables: [registerAs],
    })),
    null,
  ]);
  await there.query(runs);
  for (const table of ["bait_00000", "yield_table", "donors", "a_00000"]) {
    await expect(there.query(table)).rejects.toMatchObject({ reason: "missing_table" });
  }
  expect(there.state.loads).toBe(1);
});

test("a load is cancelled only when the last task that waits for it has left", async () => {
  vi.useFakeTimers();
  const { state, load } = fakeServer();
  state.gate = new Promise(() => {});
  for (const [left, task] of [new AbortController(), new AbortController()]
    .map((one) => ({ one, waiting: load({}, { signal: one.signal }) }))
    .entries()) {
    task.one.abort();
    await expect(task.waiting).rejects.toThrow();
    vi.runAllTimers();
    expect(state.cancelled).toBe(left);
  }
  vi.useRealTimers();
});

test("old loads are dropped from the server, and come back when read", async () => {
  const { state, load, query } = fakeServer();
  const first = await load({ n: 0 });
  for (let n = 1; n <= 60; n++) await load({ n });
  await vi.waitFor(() => expect(state.tables.size).toBe(80));
  expect(state.tables.has(first)).toBe(false);
  await query(first);
});
