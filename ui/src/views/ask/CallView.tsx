import { ArrowUpRight, SquareTerminal } from "lucide-react";
import { useMemo, useState } from "react";
import { Actions } from "../../components/Actions.tsx";
import { Facts, ResultTable } from "../../components/Facts.tsx";
import { Caveats } from "../../components/Notices.tsx";
import { useDataHref } from "../../hooks/useAddress.ts";
import { useConnection, useOffers } from "../../hooks/useHost.ts";
import { useTask } from "../../hooks/useTask.ts";
import { hrefOf } from "../../services/address.ts";
import { countOf } from "../../services/format.ts";
import { readableName } from "../../services/sql.ts";
import type { Call } from "./conversation.ts";
import { ownViewOf } from "./own-view.ts";
import { figureParams, filterInWords, partsOf } from "./results.ts";

const MOST_SHOWN_ROWS = 200;

function DataLink({ href, children }: { href: string; children: string }) {
  return (
    <a className="button quiet" href={href}>
      <SquareTerminal aria-hidden /> {children}
    </a>
  );
}

/** Opens all the records that a filter matches, which Data loads for itself. */
function RecordsLink({ call }: { call: Call }) {
  const { dataframes } = useConnection();
  const [name] = useState(() => dataframes.newName("records"));
  const { catalogueId, sqon } = call.arguments;
  const recipe = { tool: "load_catalogue", args: { catalogueId, sqon, name }, tables: [name] };
  const href = hrefOf("data", { sql: `FROM ${name}`, loads: JSON.stringify([recipe]) });
  return <DataLink href={href}>Open the records in Data</DataLink>;
}

/** Absent too if it cannot be made, as the result stands without it. */
function OwnViewLink({ call }: { call: Call }) {
  const { value: link, status } = useTask(call.id, (tools) => ownViewOf(tools, call));
  if (!link) return <span hidden aria-busy={status === "running"} />;
  return (
    <div className="row">
      <a className="button" href={link.href}>
        <ArrowUpRight aria-hidden /> {link.label}
      </a>
    </div>
  );
}

/** The result as it was when the model read it. Nothing is run again. */
function CallResult({ call }: { call: Call }) {
  const dataHref = useDataHref();
  const offers = useOffers();
  const { facts, tables, dataframes } = useMemo(() => partsOf(call.result), [call.result]);
  const { sql, title } = call.arguments;
  return (
    <>
      <Caveats of={{ warnings: call.warnings, incomplete: call.result.incomplete === true }} />
      <OwnViewLink call={call} />
      {call.png && (
        <img src={`data:image/png;base64,${call.png}`} alt={`Figure: ${title ?? sql}`} />
      )}
      {!call.png && facts.length > 0 && <Facts of={Object.fromEntries(facts)} />}
      {tables.map(({ label, header, rows }) => (
        <div key={label}>
          {label !== "rows" && <p className="muted small">{label}</p>}
          <ResultTable label={label} header={header} rows={rows.slice(0, MOST_SHOWN_ROWS)} />
          {rows.length > MOST_SHOWN_ROWS && (
            <p className="muted small">And {countOf(rows.length - MOST_SHOWN_ROWS, "more row")}.</p>
          )}
        </div>
      ))}
      {"shortened" in call.result && (
        <p className="muted small">The result was long, and only this part of it was kept.</p>
      )}
      {call.tool === "dataframe_query" && <Actions sql={String(sql)} title="Answer" />}
      {call.tool === "dataframe_plot" && (
        <div className="row">
          <DataLink href={dataHref(String(sql), figureParams(call.arguments))}>
            Open in Data
          </DataLink>
        </div>
      )}
      {call.tool === "execute_query" && offers("load_catalogue") && (
        <div className="row">
          <RecordsLink call={call} />
        </div>
      )}
      {dataframes.map(({ name, rowCount }) => (
        <div key={name} className="row spread">
          <span>
            Table <code>{name}</code>
            {Number.isFinite(rowCount) && `, ${countOf(rowCount ?? 0, "row")}`}
          </span>
          <Actions sql={`FROM ${readableName(name)}`} title={name} />
        </div>
      ))}
    </>
  );
}

interface Props {
  call: Call;
  /** Every call of the conversation. */
  all: readonly Call[];
  /** Until the person opens or closes it. */
  isOpen: boolean;
}

export function CallView({ call, all, isOpen }: Props) {
  const [chosen, setChosen] = useState<boolean>();
  const open = chosen ?? isOpen;
  const { sql, ...others } = call.arguments;
  const words = filterInWords(call, all);
  return (
    <details
      className="call"
      open={open}
      onToggle={({ currentTarget }) => currentTarget.open !== open && setChosen(currentTarget.open)}
    >
      <summary>
        <code>{call.tool}</code> {call.error && <span className="badge danger">Not done</span>}{" "}
        {call.warnings.length > 0 && (
          <span className="badge warning">{countOf(call.warnings.length, "warning")}</span>
        )}{" "}
        {words}
      </summary>
      {open && (
        <div className="stack tight">
          {sql !== undefined && <pre>{typeof sql === "string" ? sql : JSON.stringify(sql)}</pre>}
          {Object.keys(others).length > 0 && (
            <pre>
              {Object.entries(others)
                .map(([key, value]) => `${key}: ${JSON.stringify(value)}`)
                .join("\n")}
            </pre>
          )}
          {call.error && <p>{call.error.message}</p>}
          {call.ok && <CallResult call={call} />}
        </div>
      )}
    </details>
  );
}
