// A line's ancestors as a tree, its inbreeding, and its progeny.

import { Actions } from "../../components/Actions.tsx";
import { Card } from "../../components/Card.tsx";
import { Facts } from "../../components/Facts.tsx";
import { SelectField } from "../../components/Fields.tsx";
import { Answer, Caveats } from "../../components/Notices.tsx";
import { setParams, useParams } from "../../hooks/useAddress.ts";
import { useOffers } from "../../hooks/useHost.ts";
import { useTask } from "../../hooks/useTask.ts";
import { mergeCaveats } from "../../services/caveats.ts";
import { countOf, formatCount, formatNumber } from "../../services/format.ts";
import { CallError } from "../../services/host.ts";
import { sqlValue } from "../../services/sql.ts";
import type { Tools } from "../../services/tools.ts";

type Parent = "parent1" | "parent2";
type Cross = { line: string; line_name: string | null } & Record<
  Parent | `${Parent}_name` | `${Parent}_type`,
  string | null
>;

const GENERATIONS = 3;
const MOST_PROGENY = 60;
const PLOIDIES = [
  { value: "2", label: "Diploid" },
  { value: "4", label: "Tetraploid" },
  { value: "6", label: "Hexaploid" },
];
const ROLES: Record<string, string> = {
  FEMALE: "Mother",
  MALE: "Father",
  SELF: "Selfed",
  CLONAL: "Clone of",
  POPULATION: "Population",
};

export function LineButton({ id, name }: { id: string; name?: string | null }) {
  return (
    <button type="button" className="button" onClick={() => setParams({ tab: "line", line: id })}>
      {name ?? id}
    </button>
  );
}

async function fetchAncestors(tools: Tools, alias: string, line: string) {
  const walk = await tools.load(
    "brapi_walk_pedigree",
    { alias, germplasmDbIds: [line], whole: true },
    { label: "pedigree" },
  );
  if (!walk.dataframe)
    throw new CallError("no_pedigree", "The database gave no pedigree of this line.");
  const sql = `SELECT * FROM ${walk.dataframe.tableName}`;
  const { rows } = await tools.query<Cross>(`${sql} WHERE depth <= ${GENERATIONS}`);
  return {
    ...mergeCaveats(walk),
    sql,
    count: walk.dataframe.rowCount - 1,
    crosses: new Map(rows.map((row) => [row.line, row])),
  };
}

function Parents({
  of,
  crosses,
  depth,
}: {
  of: string;
  crosses: Map<string, Cross>;
  depth: number;
}) {
  const cross = crosses.get(of);
  if (!cross?.parent1 && !cross?.parent2) return null;
  if (depth === GENERATIONS)
    return (
      <span className="muted" title="It has parents too">
        …
      </span>
    );
  const selfed = cross.parent1 === cross.parent2;
  const parents: Parent[] = selfed ? ["parent1"] : ["parent1", "parent2"];
  return (
    <ul>
      {parents.map((parent) => {
        const id = cross[parent];
        const type = cross[`${parent}_type`] ?? "";
        return (
          <li key={parent}>
            <span className="ancestor">
              <span className="muted small">
                {selfed && type !== "CLONAL" ? "Selfed" : (ROLES[type] ?? "Parent")}
              </span>
              {id === null ? (
                <span className="muted">unknown</span>
              ) : (
                <LineButton id={id} name={cross[`${parent}_name`]} />
              )}
            </span>
            {id !== null && <Parents of={id} crosses={crosses} depth={depth + 1} />}
          </li>
        );
      })}
    </ul>
  );
}

function Inbreeding({
  sql,
  line,
  ancestors,
  known,
}: {
  sql: string;
  line: string;
  ancestors: number;
  known: readonly string[];
}) {
  const asked = useParams().ploidy;
  const ploidy = PLOIDIES.find(({ value }) => value === asked)?.value ?? "2";
  const task = useTask([sql, ploidy], async (tools) => {
    const fit = await tools.load(
      "analyze_pedigree",
      { sql, ploidy: Number(ploidy), lines: [line] },
      { label: "kinship" },
    );
    const { rows } = await tools.query<{ inbreeding: number }>(
      `SELECT inbreeding FROM ${fit.lines.tableName} WHERE line = ${sqlValue(line)}`,
    );
    return {
      inbreeding: rows[0]?.inbreeding,
      warnings: fit.warnings.filter((warning) => !known.includes(warning)),
    };
  });
  return (
    <div className="row bottom spread">
      <Answer task={task} doing="Computing">
        {(shown) => (
          <>
            <Facts
              large
              of={{
                "Inbreeding, by the pedigree": formatNumber(shown.inbreeding, 3),
                "Known ancestors": formatCount(ancestors),
              }}
            />
            <Caveats of={shown} />
          </>
        )}
      </Answer>
      <SelectField
        label="Ploidy"
        value={ploidy}
        options={PLOIDIES}
        onChange={(next) => setParams({ ploidy: next })}
      />
    </div>
  );
}

async function fetchProgeny(tools: Tools, alias: string, line: string) {
  const walk = await tools.call("brapi_walk_pedigree", {
    alias,
    germplasmDbIds: [line],
    direction: "descendants",
    maxDepth: 1,
  });
  const children = walk.nodes.filter((node) => !node.isRoot);
  // The walk warns that it stopped at one generation, which is what was asked.
  const warnings = walk.warnings.filter((warning) => !warning.includes("maxDepth"));
  return { children, count: walk.nodeCount - 1, warnings };
}

export function Pedigree({ alias, line }: { alias: string; line: string }) {
  const computes = useOffers()("analyze_pedigree");
  const ancestors = useTask(line, (tools) => fetchAncestors(tools, alias, line));
  const progeny = useTask(ancestors.value && line, (tools) => fetchProgeny(tools, alias, line));
  const sql = ancestors.value?.sql;
  return (
    <Card title="Pedigree" actions={sql && <Actions sql={sql} title={`${line} pedigree`} />}>
      <Answer task={ancestors} doing="Tracing its ancestors">
        {(shown) => (
          <>
            <Caveats of={shown} />
            {shown.count > 0 ? (
              <>
                {computes && (
                  <Inbreeding
                    sql={shown.sql}
                    line={line}
                    ancestors={shown.count}
                    known={shown.warnings ?? []}
                  />
                )}
                <div className="pedigree">
                  <strong className="ancestor">{shown.crosses.get(line)?.line_name ?? line}</strong>
                  <Parents of={line} crosses={shown.crosses} depth={0} />
                </div>
              </>
            ) : (
              <p className="muted">
                {shown.incomplete
                  ? "No parent of it could be read."
                  : "The database names no parent of it."}
              </p>
            )}
          </>
        )}
      </Answer>
      <Answer task={progeny} doing="Finding its progeny">
        {(shown) => (
          <div className="stack tight">
            <h3>
              {shown.count > 0
                ? `Progeny: ${countOf(shown.count, "line")}`
                : shown.warnings.length > 0
                  ? "No progeny could be read"
                  : "No progeny is recorded"}
            </h3>
            <Caveats of={shown} />
            <div className="row">
              {shown.children.slice(0, MOST_PROGENY).map((child) => (
                <LineButton
                  key={child.germplasmDbId}
                  id={child.germplasmDbId}
                  name={child.germplasmName}
                />
              ))}
              {shown.count > Math.min(shown.children.length, MOST_PROGENY) && (
                <span className="muted">and more</span>
              )}
            </div>
          </div>
        )}
      </Answer>
    </Card>
  );
}
