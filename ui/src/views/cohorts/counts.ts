// The calls that count a filter and its facets. countPlan.ts says why they take this form.

import { type Caveats, mergeCaveats } from "../../services/caveats.ts";
import { natural } from "../../services/format.ts";
import type { ToolResults } from "../../services/host.ts";
import type { Tools } from "../../services/tools.ts";
import { type Catalogue, search } from "./catalogue.ts";
import {
  countingSqon,
  EVERYTHING,
  filterFor,
  filterWithValue,
  isExact,
  type Sqon,
  sharesEntry,
} from "./countPlan.ts";
import { aggregationOf, type Field, hasValues } from "./fields.ts";
import {
  type Clause,
  clausesOf,
  conditionOn,
  type Filter,
  isReserved,
  isValues,
  MISSING,
} from "./filter.ts";

type Aggregation = NonNullable<ToolResults["execute_query"]["aggregations"]>[string];

export interface ValueCount {
  value: string;
  count: number;
}

export interface FacetCounts extends Caveats {
  /** The commonest first, or by name if they are few, so that none moves. "No value" is last. */
  values: ValueCount[];
  /** There are values beyond these. */
  more: boolean;
  stats: Aggregation["stats"];
  /** `stats` are of just the entries that the filter describes. */
  exact: boolean;
}

export interface Counts extends Caveats {
  filter: Filter;
  sqon: Sqon;
  summary: string;
  total: number;
  facets: ReadonlyMap<string, FacetCounts>;
}

export interface Built extends Caveats {
  sqon: Sqon;
  summary: string;
}

export const USUAL_VALUES = 8;
const MOST_RECOUNTED = 40;

/** Notes on how an aggregation was asked for, which say nothing of the user's own filter. */
const ABOUT_THE_CALL =
  /Raise bucketLimit|countedElements|on a different entry|Buckets were cut|^The matches include|stands for any text/;

export async function build(tools: Tools, catalogueId: string, clauses: Clause[]): Promise<Built> {
  if (clauses.length === 0) return { sqon: EVERYTHING, summary: "" };
  const { sqon, summary, notes } = await tools.call("build_sqon", {
    catalogueId,
    combination: "and",
    clauses,
  });
  return { sqon, summary, warnings: notes?.filter((note) => !ABOUT_THE_CALL.test(note)) };
}

/** build_sqon's `existingSqon` will not do: it turns two lists of one field into "either". */
function within(given: Filter["given"], own: Built): Built {
  if (!given) return own;
  if (own.sqon === EVERYTHING) return given;
  const sqon = { op: "and", content: [given.sqon, own.sqon] };
  return { ...own, sqon, summary: `(${given.summary}) and (${own.summary})` };
}

/** Counts for one filter. Facets that need the same call share it. */
export class Counter {
  readonly #tools: Tools;
  readonly #schema: Catalogue;
  readonly #filter: Filter;
  readonly #built = new Map<string, Promise<Built>>();

  constructor(tools: Tools, schema: Catalogue, filter: Filter) {
    this.#tools = tools;
    this.#schema = schema;
    this.#filter = filter;
  }

  built(filter = this.#filter): Promise<Built> {
    const clauses = clausesOf(filter, this.#schema);
    const key = JSON.stringify(clauses);
    const built =
      this.#built.get(key) ??
      build(this.#tools, this.#schema.catalogue, clauses).then((own) => within(filter.given, own));
    this.#built.set(key, built);
    return built;
  }

  /** Each value's count, by a query of its own. */
  each(field: Field, values: readonly string[]): Promise<ValueCount[]> {
    return Promise.all(
      values.map(async (value) => {
        const { sqon } = await this.built(filterWithValue(this.#filter, field, value));
        const { total = 0 } = await search(this.#tools, {
          catalogueId: this.#schema.catalogue,
          sqon,
          first: 0,
        });
        return { value, count: total };
      }),
    );
  }

  async all(fields: readonly Field[], limit = USUAL_VALUES): Promise<Counts> {
    const filter = this.#filter;
    const keyOf = (field: Field) =>
      JSON.stringify([
        filterFor(filter, field) === filter ? "" : field.name,
        field.levels.length > 0 && !sharesEntry(filter, field),
      ]);
    const batches = Map.groupBy(fields, keyOf);
    // The first batch also gives the total, so it is asked even if it has no facet.
    const main = JSON.stringify(["", false]);
    const asked = [
      [main, batches.get(main) ?? []] as const,
      ...[...batches].filter(([key]) => key !== main),
    ];
    const answers = await Promise.all(
      asked.map(([key, batch]) => this.#batch(batch, limit, key === main)),
    );
    const built = await this.built();
    const facets = new Map(answers.flatMap((answer) => answer.facets));
    const general = mergeCaveats(built, ...answers.map((answer) => answer.general));
    return { ...built, ...general, filter, total: answers[0]?.total ?? 0, facets };
  }

  async #batch(fields: readonly Field[], limit: number, isMain: boolean) {
    const [first] = fields;
    const base = first ? filterFor(this.#filter, first) : this.#filter;
    const sameEntry = fields.some((field) => sharesEntry(this.#filter, field));
    const { sqon } = await this.built(base);
    const result = await search(this.#tools, {
      catalogueId: this.#schema.catalogue,
      sqon: countingSqon(sqon, base, this.#schema, fields, sameEntry),
      queryType: first ? (isMain ? "both" : "aggregations") : "hits",
      first: 0,
      aggregationFields: fields.map((field) => field.name),
      aggregationsFilterThemselves: true,
      bucketLimit: limit,
    });
    const notes = result.notes?.filter((note) => !ABOUT_THE_CALL.test(note)) ?? [];
    const ofFilter = (await this.built()).warnings ?? [];
    const concerns = (note: string, field: Field) =>
      !ofFilter.includes(note) &&
      !conditionOn(this.#filter, field.name) &&
      ` ${note.slice(0, field.name.length + 40).replace(/[",:]|\.(\s|$)/g, " ")} `.includes(
        ` ${field.name} `,
      );
    const facets = await Promise.all(
      fields.map(async (field) => {
        const aggregation = aggregationOf(result.aggregations, field);
        if (!aggregation) return [];
        // Arranger says so itself where it has counted other entries than those asked for.
        const chosen = aggregationOf(result.countedElements, field)?.includes("Arranger chose");
        const exact = !chosen && isExact(base, this.#schema, field, sameEntry);
        const counts = await this.#facet(field, aggregation, exact);
        return [
          [
            field.name,
            { ...counts, warnings: notes.filter((note) => concerns(note, field)) },
          ] as const,
        ];
      }),
    );
    const warnings = notes.filter((note) => !fields.some((field) => concerns(note, field)));
    return {
      total: result.total,
      facets: facets.flat(),
      general: { warnings, incomplete: result.incomplete },
    };
  }

  async #facet(field: Field, aggregation: Aggregation, exact: boolean): Promise<FacetCounts> {
    const { buckets = [], truncated = false, stats } = aggregation;
    if (!hasValues(field)) return { values: [], more: false, stats, exact };
    const proposed = buckets.map((bucket) => ({
      value: bucket.key_as_string ?? bucket.key,
      count: bucket.doc_count,
    }));
    const isSure = ({ value }: ValueCount) =>
      exact && !(field.levels.length > 0 && isReserved(value));
    const own = conditionOn(this.#filter, field.name);
    const chosen = isValues(own) && own.values.length <= MOST_RECOUNTED ? own.values : [];
    // A chosen value stays in view, so that it can be unticked.
    const unlisted = chosen.filter((value) => !proposed.some((one) => one.value === value));
    const unsure = proposed.filter((one) => !isSure(one)).map((one) => one.value);
    const recounted = await this.each(field, [
      ...new Set([
        ...unsure.slice(0, MOST_RECOUNTED),
        ...unsure.filter((value) => chosen.includes(value)),
        ...unlisted,
      ]),
    ]);
    const few = (this.#schema.distinct.get(field.name) ?? Number.NaN) <= USUAL_VALUES;
    const values = [...proposed.filter(isSure), ...recounted]
      .filter(({ value, count }) => count > 0 || chosen.includes(value))
      .sort(
        (one, other) =>
          Number(one.value === MISSING) - Number(other.value === MISSING) ||
          (few ? natural(one.value, other.value) : other.count - one.count),
      );
    return { values, more: truncated || unsure.length > MOST_RECOUNTED, stats, exact };
  }
}

/** The values nearest to `text`, with their counts under the filter. */
export async function searchValues(
  tools: Tools,
  schema: Catalogue,
  filter: Filter,
  field: Field,
  text: string,
) {
  const args = { catalogueId: schema.catalogue, fieldName: field.name, text, limit: 12 };
  const nearest = (await tools.call("suggest_values", args)).values.map((one) => one.value);
  const holding = nearest.filter((value) => value.toLowerCase().includes(text.toLowerCase()));
  const values = await new Counter(tools, schema, filter).each(
    field,
    holding.length > 0 ? holding : nearest.slice(0, 4),
  );
  return { values, resembling: holding.length === 0, more: holding.length === args.limit };
}

/** Those of `values` that no record of the catalogue has. */
export async function unmatched(
  tools: Tools,
  schema: Catalogue,
  field: Field,
  values: readonly string[],
) {
  const filter = { conditions: [{ field: field.name, values }] };
  const { sqon } = await build(tools, schema.catalogue, clausesOf(filter, schema));
  const { aggregations } = await search(tools, {
    catalogueId: schema.catalogue,
    sqon,
    queryType: "aggregations",
    aggregationFields: [field.name],
    aggregationsFilterThemselves: true,
    bucketLimit: 300_000,
  });
  const found = new Set(aggregationOf(aggregations, field)?.buckets?.map((bucket) => bucket.key));
  return values.filter((value) => !found.has(value));
}
