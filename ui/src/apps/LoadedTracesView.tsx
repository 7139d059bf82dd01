// The chromatograms of many runs, which the assistant has loaded as a dataframe.

import { useState } from "react";
import { MOST_LINES, readLines, reduceLinesSql } from "../components/charts/reduce.ts";
import { Facts } from "../components/Facts.tsx";
import { SelectField } from "../components/Fields.tsx";
import { Answer, Caveats, Empty, Notice } from "../components/Notices.tsx";
import { useTask } from "../hooks/useTask.ts";
import { countOf, formatCount, someOf } from "../services/format.ts";
import { sqlValue } from "../services/sql.ts";
import { labelsOf, STORED_KIND } from "../views/runs/traces.ts";
import { TimeChart, useTimeChoice } from "./TimeChart.tsx";
import { sameDataframe, type ToolCall } from "./tool-call.ts";

type Loaded = ToolCall<"load_chromatograms">["result"];

interface Columns {
  seconds: string;
  /** The columns that tell one line from another. The first three name it. */
  series: string[];
  /** What the second of them is called. */
  targetLabel: string;
  /** Traces that differ in this never share an axis. It names the axis. */
  quantity: string;
}

const runName = (file: string) => file.replace(/\.mzML(\.gz)?$/i, "");

function LoadedTraces({ result, columns }: { result: Loaded; columns: Columns }) {
  const { dataframe } = result;
  const choice = useTimeChoice({ dataframe: dataframe.tableName });
  const [asked, setAsked] = useState<string>();
  const task = useTask([asked, choice.range], async (tools) => {
    const table = await sameDataframe(tools, dataframe);
    const { rows } = await tools.query<{ quantity: string }>(
      `SELECT DISTINCT ${columns.quantity} AS quantity FROM ${table} ORDER BY 1`,
    );
    const quantities = rows.map((row) => row.quantity);
    const quantity = asked ?? quantities.find((one) => /^(SRM|Total)/.test(one)) ?? quantities[0];
    const drawn = await tools.query(
      reduceLinesSql({
        from: `FROM ${table} WHERE ${columns.quantity} = ${sqlValue(quantity ?? null)}`,
        x: `${columns.seconds} / 60`,
        y: "intensity",
        series: columns.series,
        range: choice.range,
      }),
    );
    const read = readLines(drawn.rows);
    const labels = labelsOf(
      read.lines.map(({ series: [file, target, trace] }) => ({
        file: file ?? "",
        target: target ?? "",
        trace: trace ?? "",
      })),
      runName,
    );
    const lines = read.lines.map(({ series, x, y }, index) => ({
      key: JSON.stringify(Object.fromEntries(columns.series.map((name, at) => [name, series[at]]))),
      label: labels[index] ?? "",
      x,
      y,
    }));
    const namesAt = (at: number) =>
      someOf([...new Set(read.lines.map((one) => one.series[at] ?? ""))], 3);
    const facts = { Runs: namesAt(0), [columns.targetLabel]: namesAt(1) };
    return { ...read, lines, quantities, quantity, facts };
  });
  return (
    <>
      <Caveats of={[result, dataframe]} />
      <Answer task={task} doing="Reading the traces">
        {({ lines, lineCount, quantities, quantity = "", facts }) => (
          <>
            {lines.length > 0 && <Facts of={facts} />}
            {quantities.length > 1 && (
              <div className="row">
                <SelectField
                  label="Kind"
                  value={quantity}
                  options={quantities}
                  onChange={setAsked}
                />
              </div>
            )}
            {lineCount > MOST_LINES && (
              <Notice tone="warning">
                Only the first {formatCount(MOST_LINES)} of {countOf(lineCount, "trace")} are drawn.
              </Notice>
            )}
            {lines.length === 0 ? (
              <Empty title="There is no trace to draw" />
            ) : (
              <TimeChart
                {...{ lines, choice }}
                yLabel={quantity}
                detailsOf={({ key }) => JSON.parse(key)}
              />
            )}
          </>
        )}
      </Answer>
    </>
  );
}

export function StoredChromatogramsView({ result }: ToolCall<"load_chromatograms">) {
  // Stored chromatograms may share an id.
  const series = ["file", "id", "position"];
  return (
    <LoadedTraces
      result={result}
      columns={{
        seconds: "time_seconds",
        series,
        targetLabel: "Chromatograms",
        quantity: STORED_KIND,
      }}
    />
  );
}

export function IonChromatogramsView({ result }: ToolCall<"load_ion_chromatograms">) {
  const series = ["file", "target", "trace", "target_mz"];
  const columns = {
    seconds: "retention_time_seconds",
    series,
    targetLabel: "Targets",
    quantity: "'Summed intensity'",
  };
  return <LoadedTraces result={result} columns={columns} />;
}
