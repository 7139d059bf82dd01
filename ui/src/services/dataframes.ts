// The dataframes that the page makes, and how to make each again.
//
// The page names every dataframe that it asks for, and keeps the call as its recipe. A name has a
// random ending, so it stands for that one recipe for ever. When the server has lost a dataframe,
// by expiry or a restart, the recipe is run again under the same name, and the failed call is
// repeated. A link to Data carries the recipes of its query, so it works on any day.

import { plainName } from "./format.ts";
import { type CallOptions, failedWith, type Host, type ToolName } from "./host.ts";

export interface Recipe {
  tool: ToolName;
  args: Record<string, unknown>;
  /** The dataframes that the call makes. */
  tables: string[];
  upload?: string;
}

/** A call that several tasks wait for. It is cancelled when the last of them leaves. */
interface SharedCall {
  result: Promise<unknown>;
  controller: AbortController;
  waiters: Set<CallOptions>;
  settled: boolean;
}

const MOST_KEPT_LOADS = 40;
const MOST_RECOVERIES = 16;
const GUESSABLE = "Others share this workspace: whoever guesses this name can read its rows.";

const READING_TOOL =
  /^((brapi_)?load_\w+|analyze_\w+|compare_groups|dataframe_query|brapi_walk_pedigree)$/;
const RANDOM_NAME = /^\w+_\d[0-9a-v]{4}([0-9a-v]{15})?$/;

function nameKeyOf(tool: string): string {
  return tool === "dataframe_query" ? "registerAs" : "name";
}

/**
 * Whether a link may ask for this call. It must only read, and make only tables with such names as
 * the page gives, so that it can neither hide nor replace a table of the person's own.
 */
function isHarmless(given: unknown): given is Recipe {
  const { tool, args, tables, upload } = Object(given);
  const name = args?.[nameKeyOf(tool)];
  return (
    [tool, name, upload ?? ""].every((text) => typeof text === "string") &&
    READING_TOOL.test(tool) &&
    RANDOM_NAME.test(name) &&
    Array.isArray(tables) &&
    tables.every((table) => typeof table === "string" && table.startsWith(name))
  );
}

/** The arguments of a recipe that are SQL. */
function queriesOf({ args }: Recipe): string {
  return [args.sql, args.targets, args.phenotypes].join(" ");
}

function tablesOf(result: unknown): string[] {
  return Object.entries(Object(result)).flatMap(([key, value]) => {
    const name = key === "dataframe" && typeof value === "string" ? value : Object(value).tableName;
    return typeof name === "string" ? [name] : [];
  });
}

export class Dataframes {
  readonly #host: Host;
  readonly #recipes = new Map<string, Recipe>(); // By table.
  readonly #loads = new Map<string, SharedCall>(); // By call, the least recently used first.
  readonly #remaking = new Map<string, SharedCall>(); // By the recipe's first table.
  readonly #remade = new Map<Recipe, { at: number; notes?: string[] }>();
  #clock = 0;
  #readings = 0; // How often the sources were to be read again.

  constructor(host: Host) {
    this.#host = host;
  }

  /** Calls a tool, first restoring any dataframe or connection that the server has lost. */
  async call(tool: ToolName, args: object, options: CallOptions): Promise<unknown> {
    for (let recoveries = 0; ; recoveries++) {
      const began = ++this.#clock;
      try {
        return this.#withoutGuessWarning(await this.#host.callTool(tool, args as never, options));
      } catch (error) {
        if (recoveries === MOST_RECOVERIES) throw error;
        if (failedWith(error, "unknown_alias") && recoveries === 0) {
          const alias = Object(args).alias ?? "default";
          // Any other alias could name a public server, which the person has not asked for.
          if (alias !== "default" && !this.#host.server.databases.includes(alias)) throw error;
          await this.#host.callTool("brapi_connect", { alias }, options);
          continue;
        }
        if (!failedWith(error, "missing_table", "dataframe_not_found", "dataframe_lost")) {
          throw error;
        }
        const recipe = this.#recipes.get(error.message.match(/"(\w+)"/)?.[1]?.toLowerCase() ?? "");
        if (!recipe || this.#readsItself(recipe)) throw error;
        if ((this.#remade.get(recipe)?.at ?? 0) < began) await this.#remake(recipe, options);
      }
    }
  }

  /** Calls a tool that makes dataframes, under a new name that begins with `label`. */
  async make(tool: ToolName, given: object, label: string, options: CallOptions): Promise<unknown> {
    const args = { ...given, [nameKeyOf(tool)]: this.newName(label) };
    const result = await this.call(tool, args, options);
    this.define({ tool, args, tables: tablesOf(result), upload: options.upload });
    return result;
  }

  /** Every later `load` reads its source again, so that no view mixes old rows with new. */
  forgetLoads(): void {
    this.#readings++;
  }

  /** As `make`, but the same call gives the same dataframes, until `forgetLoads`. */
  load(tool: ToolName, args: object, label: string, options: CallOptions) {
    const key = JSON.stringify([this.#readings, tool, args, options.upload]);
    let load = this.#loads.get(key);
    this.#loads.delete(key);
    if (!load || load.controller.signal.aborted) {
      load = share((shared) => this.make(tool, args, label, { ...shared, upload: options.upload }));
    }
    this.#loads.set(key, load);
    for (const [oldKey, old] of this.#loads) {
      if (this.#loads.size <= MOST_KEPT_LOADS) break;
      this.#loads.delete(oldKey);
      old.result.then(
        (result) => this.drop(tablesOf(result)),
        () => {},
      );
    }
    return waitFor(load, options);
  }

  /** Frees the server's copies. Their recipes stay, in case anything still reads them. */
  async drop(tables: string[]): Promise<void> {
    if (!this.#host.server.tools.includes("dataframe_drop")) return;
    await Promise.allSettled(
      tables.map((dataframe) => this.#host.callTool("dataframe_drop", { dataframe })),
    );
  }

  /** The recipes behind a query, each after those that it reads. */
  recipesOf(sql: string, found = new Set<Recipe>(), seen = new Set<Recipe>()): Recipe[] {
    for (const word of sql.toLowerCase().match(/\w+/g) ?? []) {
      const recipe = this.#recipes.get(word);
      if (!recipe || seen.has(recipe)) continue;
      seen.add(recipe);
      this.recipesOf(queriesOf(recipe), found, seen);
      found.add(recipe);
    }
    return [...found];
  }

  /** Gives a recipe to those of its tables that have none yet. It is run when one is first read. */
  define(recipe: Recipe): void {
    for (const table of recipe.tables.map((name) => name.toLowerCase())) {
      if (!this.#recipes.has(table)) this.#recipes.set(table, recipe);
    }
  }

  /** The same for a list from a link, which anyone may have written. */
  learn(recipes: unknown): void {
    for (const recipe of Array.isArray(recipes) ? recipes.filter(isHarmless) : []) {
      this.define(recipe);
    }
  }

  /** What a loader said of its choices, if the recipe has been run since the page was opened. */
  notesOf(recipe: Recipe): string[] {
    return this.#remade.get(recipe)?.notes ?? [];
  }

  /** Only a recipe from a link can, and it would wait for itself for ever. */
  #readsItself(recipe: Recipe): boolean {
    return this.recipesOf(queriesOf(recipe)).includes(recipe);
  }

  #remake(recipe: Recipe, options: CallOptions): Promise<unknown> {
    const key = recipe.tables.join();
    let remaking = this.#remaking.get(key);
    if (!remaking || remaking.settled || remaking.controller.signal.aborted) {
      remaking = share(async (shared) => {
        const run = () => this.call(recipe.tool, recipe.args, { ...shared, upload: recipe.upload });
        const result = await run().catch(async (error) => {
          // One of the call's dataframes is still there, or has lost only its file.
          if (!failedWith(error, "register_as_clash")) throw error;
          await this.drop(recipe.tables);
          return run();
        });
        this.#remade.set(recipe, { at: ++this.#clock, notes: Object(result).notes });
      });
      this.#remaking.set(key, remaking);
    }
    return waitFor(remaking, options);
  }

  /** Where strangers share the workspace, only a name that nobody can guess keeps rows private. */
  newName(label: string): string {
    const bytes = crypto.getRandomValues(new Uint8Array(this.#host.server.shared ? 20 : 5));
    // The digit at its start keeps the ending from being a word.
    const ending = Array.from(bytes, (byte, at) => (byte % (at === 0 ? 10 : 32)).toString(32)).join(
      "",
    );
    return `${plainName(label).slice(0, 28)}_${ending}`;
  }

  /** The server warns of any chosen name in a shared workspace. It does not hold of these. */
  #withoutGuessWarning<T>(result: T): T {
    if (!this.#host.server.shared) return result;
    return JSON.parse(JSON.stringify(result), (key, value) =>
      key === "warnings" && Array.isArray(value) ? value.filter((one) => one !== GUESSABLE) : value,
    );
  }
}

function share(run: (options: CallOptions) => Promise<unknown>): SharedCall {
  const controller = new AbortController();
  const waiters = new Set<CallOptions>();
  const result = run({
    signal: controller.signal,
    onProgress: (progress) => {
      for (const waiter of waiters) waiter.onProgress?.(progress);
    },
  });
  const call = { result, controller, waiters, settled: false };
  // A call that failed counts as aborted, so that the next task begins it anew.
  result
    .catch(() => controller.abort())
    .then(() => {
      call.settled = true;
    });
  return call;
}

function waitFor(call: SharedCall, options: CallOptions): Promise<unknown> {
  const { signal } = options;
  const waiter = { onProgress: options.onProgress };
  call.waiters.add(waiter);
  return new Promise((resolve, reject) => {
    const leave = () => {
      reject(signal?.reason);
      call.waiters.delete(waiter);
      // The task that replaces this one may be about to ask for the same call.
      setTimeout(() => call.settled || call.waiters.size > 0 || call.controller.abort(), 50);
    };
    if (signal?.aborted) return leave();
    signal?.addEventListener("abort", leave, { once: true });
    call.result.then(resolve, reject).finally(() => {
      call.waiters.delete(waiter);
      signal?.removeEventListener("abort", leave);
    });
  });
}
