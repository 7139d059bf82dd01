import { Actions } from "../../components/Actions.tsx";
import { Card } from "../../components/Card.tsx";
import { Answer, Notice } from "../../components/Notices.tsx";
import { QueryTable } from "../../components/QueryTable.tsx";
import { setParams } from "../../hooks/useAddress.ts";
import type { Task } from "../../hooks/useTask.ts";
import { countOf, formatNumber } from "../../services/format.ts";
import type { Fit } from "./scores.ts";

function outliersSql({ residuals, scores }: Fit): string {
  return `SELECT environment AS study, observationUnitName AS plot, genotype AS line, fitted_plots.plot_row,
  fitted_plots.plot_column, value, fitted, studentized, studyDbId, observationUnitDbId
FROM ${residuals.tableName} AS fitted_plots JOIN (${scores.sql}) USING (observationUnitDbId)
WHERE outlier ORDER BY abs(studentized) DESC`;
}

const rounded = (digits: number) => (value: unknown) => formatNumber(Number(value), digits);

/** The plots of all the studies that the model cannot explain. */
export function Outliers({ fit }: { fit: Task<Fit | undefined> }) {
  if (fit.status === "idle") return null;
  const sql = fit.value?.outliers ? outliersSql(fit.value) : undefined;
  return (
    <Card title="Outliers" actions={sql && <Actions sql={sql} title="Outliers" />}>
      <Answer task={fit} doing="Fitting the trial">
        {(shown) =>
          sql ? (
            <>
              <p>
                {shown?.outliers} of the {countOf(shown?.rows_used ?? 0, "plot")} fitted{" "}
                {shown?.outliers === 1 ? "lies" : "lie"} further from the model than chance would
                put any. The ranking includes {shown?.outliers === 1 ? "it" : "them"}: check the
                field book. Pick one to see its field.
              </p>
              <QueryTable
                sql={sql}
                label="Outliers"
                height={6}
                hideCaveats
                columns={{
                  study: { label: "Study" },
                  plot: { label: "Plot" },
                  line: { label: "Line" },
                  plot_row: { label: "Row" },
                  plot_column: { label: "Column" },
                  value: { label: "Value" },
                  fitted: { label: "Expected", render: rounded(4) },
                  studentized: { label: "Studentized residual", render: rounded(3) },
                  studyDbId: { hidden: true },
                  observationUnitDbId: { hidden: true },
                }}
                onPick={(row) => setParams({ field: String(row.studyDbId) })}
              />
            </>
          ) : (
            <Notice tone="good">
              None of the {countOf(shown?.rows_used ?? 0, "plot")} fitted lies further from the
              model than chance would put it.
            </Notice>
          )
        }
      </Answer>
    </Card>
  );
}
