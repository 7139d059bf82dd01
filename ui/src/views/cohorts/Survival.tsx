import { useState } from "react";
import { Actions } from "../../components/Actions.tsx";
import { StepChart } from "../../components/charts/StepChart.tsx";
import { ResultTable } from "../../components/Facts.tsx";
import { SelectField } from "../../components/Fields.tsx";
import { FigureCard } from "../../components/FigureCard.tsx";
import { Answer, Caveats, Empty } from "../../components/Notices.tsx";
import { setParams, useParams } from "../../hooks/useAddress.ts";
import { useTask } from "../../hooks/useTask.ts";
import { parseJson } from "../../services/address.ts";
import { formatCount, formatNumber, formatP } from "../../services/format.ts";
import { valuesSql } from "../../services/sql.ts";
import { type Field, labelWithUnit, nounFor } from "./fields.ts";
import { GroupPicker, type GroupProps, groupingOf } from "./GroupPicker.tsx";
import { eventCodes, fetchSurvival } from "./survivalCurves.ts";
import { guessEvent, guessOutcome, guessTime, type Outcome } from "./survivalFields.ts";

const OUTCOMES: { value: Outcome; label: string }[] = [
  { value: "event", label: "The event happened" },
  { value: "censored", label: "Censored: no event yet" },
  { value: "left out", label: "Unknown: leave out" },
];
const UNCHOSEN = { value: "", label: "Choose…" };

function Result({
  result,
  noun,
}: {
  result: Awaited<ReturnType<typeof fetchSurvival>>;
  noun: string;
}) {
  const { fit, series, timeLabel, times } = result;
  const time = (value: number | null) => (value === null ? "not reached" : formatNumber(value));
  const ratio = (value: number | null) => formatNumber(value, 3);
  const several = fit.groups.length > 1;
  const caveats = result.warnings?.join(" ");
  const groupsSql = valuesSql(
    fit.groups.map((one) => ({ ...one, log_rank_p: fit.log_rank?.p, caveats })),
  );
  const rows = fit.groups.map((one) => [
    one.group,
    formatCount(one.n),
    formatCount(one.events),
    `${time(one.median)} (${time(one.median_lower)} to ${time(one.median_upper)})`,
    ...(several
      ? [
          one.group === fit.reference
            ? "reference"
            : one.hazard_ratio === null
              ? "cannot be estimated"
              : `${ratio(one.hazard_ratio)} (${ratio(one.hazard_ratio_lower)} to ${ratio(one.hazard_ratio_upper)})`,
          formatP(one.hazard_ratio_p),
        ]
      : []),
  ]);
  const header = [
    "Group",
    noun.replace(/^./, (first) => first.toUpperCase()),
    "Events",
    "Median (95% CI)",
  ];
  return (
    <>
      <Caveats of={result} />
      <div className="columns">
        <StepChart
          label="Kaplan-Meier curves with their 95% limits"
          series={series}
          xLabel={timeLabel}
          yLabel="Survival"
          fraction
          times={times}
          remark={
            fit.log_rank ? `Log-rank p = ${formatP(fit.log_rank.p)}`.replace("= <", "<") : undefined
          }
        />
        <div className="stack">
          {fit.log_rank && (
            <p className="headline number">
              Log-rank p <strong>{formatP(fit.log_rank.p)}</strong>{" "}
              <span className="muted">
                (χ² {formatNumber(fit.log_rank.statistic)}, {fit.log_rank.df} df)
              </span>
            </p>
          )}
          <ResultTable
            label="Survival of each group"
            header={several ? [...header, "Hazard ratio (95% CI)", "p"] : header}
            rows={rows}
          />
          <div className="row bottom spread">
            {several && (
              <SelectField
                label="Hazard ratios against"
                value={fit.reference ?? ""}
                options={fit.groups.map(({ group }) => group)}
                onChange={(reference) => setParams({ reference })}
              />
            )}
            {groupsSql && <Actions sql={groupsSql} title="Survival by group" />}
          </div>
          <ResultTable
            label="Numbers at risk"
            header={["At risk at", ...times.map((at) => formatNumber(at, 6))]}
            rows={series.map(({ label, atRisk }) => [label, ...atRisk.map(formatCount)])}
          />
          <p className="muted small">{fit.method} A cross marks a censored time.</p>
        </div>
      </div>
    </>
  );
}

export function Survival(props: GroupProps) {
  const { catalogue } = props;
  const params = useParams();
  const grouping = groupingOf(params, props);
  const single = [...catalogue.fields.values()].filter(
    (field) => !field.repeats && field !== catalogue.id,
  );
  const timeFields = single.filter((field) => field.kind === "number");
  const time = timeFields.find(({ name }) => name === params.time) ?? guessTime(single);
  const eventFields = single.filter(
    (field) => field !== time && field.kind !== "date" && field.kind !== "words",
  );
  const event =
    eventFields.find(({ name }) => name === params.event) ?? guessEvent(eventFields, time);
  const hasGroups = grouping.by !== "cohorts" || grouping.cohorts.length > 0;
  const endpoint = time && event && hasGroups ? { grouping, time, event } : undefined;
  const key = endpoint && [grouping, time?.name, event?.name];

  const codes = useTask(key, async (tools) =>
    endpoint ? eventCodes(tools, catalogue, endpoint) : [],
  );
  const said: Record<string, unknown> = Object(parseJson(params.codes));
  const known = codes.value ?? [];
  const outcomeOf = (code: string) =>
    OUTCOMES.find(({ value }) => value === said[code])?.value ??
    (event && guessOutcome(event, code, known));
  const outcomes = known.flatMap((code): [string, Outcome][] => {
    const outcome = outcomeOf(code);
    return outcome ? [[code, outcome]] : [];
  });
  const ready = endpoint && codes.status === "done" && outcomes.length === known.length;
  const task = useTask(
    ready ? [key, outcomes, params.reference] : null,
    async (tools) =>
      endpoint && fetchSurvival(tools, catalogue, endpoint, outcomes, params.reference),
  );

  // The last curves stay in view while the next groups are read, and if that fails.
  const [earlier, setEarlier] = useState(task.value);
  if (task.value && task.value !== earlier) setEarlier(task.value);
  const reading = codes.status !== "done";
  const shown = { ...(reading ? codes : task), value: task.value ?? earlier };

  const choices = (fields: Field[], chosen: Field | undefined) => ({
    value: chosen?.name ?? "",
    options: [
      ...(chosen ? [] : [UNCHOSEN]),
      ...fields.map((field) => ({ value: field.name, label: labelWithUnit(field) })),
    ],
  });
  const noun = nounFor(catalogue.documentType);
  if (timeFields.length === 0) {
    return (
      <Empty title="This catalogue has no time to an event">
        Survival needs a number for each of the {noun}, such as months of follow-up. For other data,
        use Data.
      </Empty>
    );
  }
  return (
    <FigureCard title="Survival" name="Survival curves" sql={task.value?.sql}>
      <div className="row bottom">
        <GroupPicker {...props} grouping={grouping} />
        <SelectField
          label="Time"
          {...choices(timeFields, time)}
          onChange={(name) => setParams({ time: name, event: undefined, codes: undefined })}
        />
        <SelectField
          label="Event"
          {...choices(eventFields, event)}
          onChange={(name) => setParams({ event: name, codes: undefined })}
        />
        {known.map((code) => (
          <SelectField
            key={code}
            label={`“${code}” means`}
            value={outcomeOf(code) ?? ""}
            options={[...(outcomeOf(code) ? [] : [UNCHOSEN]), ...OUTCOMES]}
            onChange={(outcome) =>
              setParams({ codes: JSON.stringify({ ...said, [code]: outcome }) })
            }
          />
        ))}
      </div>
      {!endpoint && (
        <Empty title={hasGroups ? "Choose the time and the event" : "Tick the cohorts to draw"}>
          The time is how long each was followed. The event is the field that says how that ended.
        </Empty>
      )}

      {endpoint && !reading && !ready && (
        <Empty title="Say what each value of the event means">
          Studies code it in different ways, so nothing is drawn until you have.
        </Empty>
      )}
      {endpoint && (reading || ready) && (
        <Answer task={shown} doing={reading ? `Loading the ${noun}` : "Fitting the curves"}>
          {(result) => <Result result={result} noun={noun} />}
        </Answer>
      )}
    </FigureCard>
  );
}
