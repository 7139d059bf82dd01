// A figure of dataframe_plot: live where that can be, and always as the picture that was returned.

import { useLayoutEffect, useRef, useState } from "react";
import type { Range } from "../components/charts/lines.ts";
import { Caveats, Notice, WorkStatus } from "../components/Notices.tsx";
import { Tabs } from "../components/Tabs.tsx";
import { useAction, useTask } from "../hooks/useTask.ts";
import { countOf } from "../services/format.ts";
import type { ToolArguments } from "../services/host.ts";
import { subquery } from "../services/sql.ts";
import { pictureDiffers } from "./changes.ts";
import { drawLive, type Mark } from "./live-plot.tsx";
import { textOf, type WireResult } from "./messages.ts";
import { RowsChanged, TableView } from "./TableView.tsx";
import { rangeSelection, useZoomAndPick } from "./useZoomAndPick.ts";

const FIRST_ROWS = 100;
const ROWS_OF_A_MARK = 5;

/** What a plot's summary says of the rows that were left out, and of how many there were in all. */
function rowsIn(summary: string) {
  const drawn = summary.match(/^An? \w+ plot of (\d+) rows/)?.[1];
  const undrawn = summary.match(/^\d+ (more )?rows are not drawn.*/gm) ?? [];
  const others = undrawn.reduce((sum, line) => sum + Number.parseInt(line, 10), 0);
  return {
    undrawn: undrawn.map((line) => line.replace(" more ", " ")),
    rowCount: drawn === undefined ? undefined : Number(drawn) + others,
  };
}

function Picture({ result, title }: { result: WireResult; title: string }) {
  const image = result.content?.find(({ type }) => type === "image");
  if (!image) return <p className="muted">The host did not pass on the picture.</p>;
  return (
    <img className="picture" alt={title} src={`data:${image.mimeType};base64,${image.data}`} />
  );
}

export function PlotView({
  args,
  result,
}: {
  args: ToolArguments["dataframe_plot"];
  result: WireResult;
}) {
  const { sql } = args;
  const [tab, setTab] = useState<string>();
  const describeRange = (range: Range) =>
    rangeSelection(args.x, range, { column: args.x, min: range[0], max: range[1] });
  const { pick, ...zoom } = useZoomAndPick({ sql }, describeRange);
  // The marks keep their handlers between renders, and must not report an earlier zoom.
  const latestPick = useRef(pick);
  useLayoutEffect(() => {
    latestPick.current = pick;
  });
  const finding = useAction();
  const onPick = ({ summary, where, x }: Mark) =>
    finding.run(
      (tools) =>
        tools.call("dataframe_query", {
          sql: `FROM ${subquery(sql)} WHERE ${where}`,
          preview: ROWS_OF_A_MARK,
        }),
      ({ rowCount, rows, warnings, incomplete }) =>
        latestPick.current({
          x,
          summary: `${summary} (${countOf(rowCount, "row")})`,
          details: { where, rowCount, firstRows: rows, warnings, incomplete },
        }),
    );

  const reading = useTask(sql, (tools) =>
    tools.call("dataframe_query", { sql, preview: FIRST_ROWS }),
  );
  const first = reading.value;
  const drawing = useTask(first && [zoom.range], async (tools) => ({
    live: first && (await drawLive({ tools, args, onPick }, first, zoom.range)),
  }));
  const live = drawing.value?.live;
  const work = first ? drawing : reading;
  const title = args.title || `${args.kind} plot`;
  const picture = <Picture result={result} title={title} />;
  const isAwaited = work.status === "running" && !drawing.value;
  const figure = live ? (
    <>
      {args.title && <h2>{args.title}</h2>}
      {live.chart(zoom)}
      {live.note && <p className="muted small">{live.note}</p>}
    </>
  ) : (
    !isAwaited && picture
  );
  const tabs = [
    { id: "figure", label: "Figure", content: figure },
    live && { id: "picture", label: "The assistant's picture", content: picture },
    first && { id: "rows", label: "Rows", content: <TableView args={{ sql }} result={first} /> },
  ].filter((one) => one !== undefined);
  const summary = textOf(result);
  const { undrawn, rowCount } = rowsIn(summary);
  const hasChanged = first && rowCount !== undefined && rowCount !== first.rowCount;
  const comparing = useTask(first && !hasChanged ? sql : null, (tools) =>
    pictureDiffers(tools, args, result),
  );
  return (
    <div
      className={`answer stack tight ${live ? "has-value" : ""}`}
      aria-busy={work.status === "running" || comparing.status === "running"}
    >
      {tab !== "rows" && <Caveats of={[first, { warnings: undrawn }]} />}
      {hasChanged && <RowsChanged now={first.rowCount} before={rowCount} />}
      {comparing.value && (
        <Notice tone="warning">
          The query now gives another figure than the assistant's picture. Its data may have
          changed.
        </Notice>
      )}
      {comparing.status === "failed" && (
        <Notice tone="warning">
          The figure could not be compared with the assistant's picture.
        </Notice>
      )}
      <WorkStatus work={work} doing="Drawing">
        <button type="button" className="button" onClick={work.retry}>
          Try again
        </button>
      </WorkStatus>
      {finding.status === "failed" && <WorkStatus work={finding} doing="Finding the rows" />}
      <Tabs label="Ways to see the plot" tabs={tabs} selected={tab} onSelect={setTab} />
      {/* If the query cannot be run again, only this has its warnings. */}
      <details className="muted small" open={!first && work.status !== "running"}>
        <summary>What the assistant was told</summary>
        <p className="summary">{summary}</p>
      </details>
    </div>
  );
}
