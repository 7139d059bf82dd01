import { Play } from "lucide-react";
import { useMemo, useRef, useState } from "react";
import { Actions } from "../../components/Actions.tsx";
import { Card } from "../../components/Card.tsx";
import { pictureOf } from "../../components/charts/picture.ts";
import { ChooseFileButton } from "../../components/FileDrop.tsx";
import { Answer, Caveats, Empty } from "../../components/Notices.tsx";
import { useRows } from "../../components/QueryTable.tsx";
import { useDataHref, useParams } from "../../hooks/useAddress.ts";
import { useDraft } from "../../hooks/useDraft.ts";
import { useConnection } from "../../hooks/useHost.ts";
import { navigate, parseJson } from "../../services/address.ts";
import type { Recipe } from "../../services/dataframes.ts";
import {
  type FileOptions,
  fileRecipe,
  rememberDropped,
  withTableReplaced,
} from "../../services/file-tables.ts";
import { CallError } from "../../services/host.ts";
import { placeOfError, withoutExcerpt } from "./error-place.ts";
import { FileReading } from "./FileReading.tsx";
import { ReadAgain } from "./ReadAgain.tsx";
import { Result } from "./Result.tsx";
import { SqlEditor } from "./SqlEditor.tsx";
import { TableList } from "./TableList.tsx";
import { useSources } from "./useSources.ts";
import "./data.css";

const MOST_DRAFTS = 20;

/** The editor's text. Edits that have not been run are kept for each query that they began from. */
function useEditedText(sql: string): [string, (text: string) => void] {
  const [drafts, setDrafts] = useDraft<[string, string][]>("data.sql", []);
  const others = drafts.filter(([base]) => base !== sql).slice(0, MOST_DRAFTS);
  return [
    drafts.find(([base]) => base === sql)?.[1] ?? sql,
    (text) => setDrafts(text === sql ? others : [[sql, text], ...others]),
  ];
}

export default function Data() {
  const params = useParams();
  const { dataframes } = useConnection();
  const dataHref = useDataHref();
  useMemo(() => dataframes.learn(parseJson(params.loads)), [dataframes, params.loads]);

  const sql = params.sql?.replace(/\r\n?/g, "\n") ?? "";
  const [text, setText] = useEditedText(sql);
  const [run, setRun] = useState(0);
  const sort = /^[1-9]\d*$/.test(params.sort ?? "")
    ? { position: Number(params.sort), descending: params.desc === "1" }
    : undefined;
  const task = useRows(sql, sort, run);
  const shown = task.value;
  const recipes = dataframes.recipesOf(sql);
  const sources = useSources([shown?.sql, shown?.run], recipes);
  const body = useRef<HTMLDivElement>(null);

  function runText(edited: string) {
    if (edited.trim() === "") return;
    if (edited === sql) return setRun(run + 1);
    setText(sql);
    const { title: _, sort: _sort, desc: _desc, zoom: _zoom, ...kept } = params;
    navigate(dataHref(edited, kept));
  }

  function readFile(old: Recipe, options: FileOptions) {
    const recipe = fileRecipe(dataframes, options, old.upload);
    if (recipe.upload) rememberDropped(recipe);
    navigate(dataHref(withTableReplaced(sql, old, recipe), { title: params.title }));
  }

  // An error of a sort is about SQL that the person did not write.
  const failure = task.error instanceof CallError ? task.error : undefined;
  const place = sort ? undefined : placeOfError(sql, failure);
  const message = withoutExcerpt(failure?.message ?? "");
  const error =
    failure &&
    new CallError(
      failure.reason,
      place ? `Line ${place.line}, column ${place.column}: ${message}` : message,
      failure.hint,
    );
  const messages = failure
    ? [failure.message, failure.hint]
    : [...(shown?.pages.caveats.warnings ?? [])];
  const files = recipes
    .filter((recipe) => recipe.tool === "load_table" && sql.includes(recipe.tables[0] ?? ""))
    .map((recipe) => (
      <FileReading
        key={recipe.tables[0]}
        recipe={recipe}
        messages={messages}
        onApply={(options) => readFile(recipe, options)}
      />
    ));
  const title = (shown?.sql === sql && params.title) || "Result";
  const picture = params.tab === "figure" ? () => pictureOf(body.current) : undefined;
  const actions = shown && (
    <Actions
      sql={shown.pages.sql}
      title={title.replace(/\.\w+(\.gz)?$/, "")}
      picture={picture}
      onSaved={sources.listed.retry}
    />
  );

  return (
    <div className="with-sidebar data">
      <h1 className="visually-hidden">Data</h1>
      <TableList sources={sources} />
      <div className="stack">
        <section className="card query" aria-label="Query">
          <SqlEditor
            text={text}
            onChange={setText}
            onRun={runText}
            schema={sources.schema}
            problem={place && text === sql ? { ...place, message } : undefined}
          />
          <div className="row">
            <button type="button" className="button primary" onClick={() => runText(text)}>
              <Play aria-hidden /> Run
            </button>
            <span className="muted small">
              {text === sql || !shown
                ? "DuckDB SQL. Ctrl+Enter runs it, and Ctrl+Space offers names."
                : "Edited: run it to bring the result up to date."}
            </span>
          </div>
        </section>
        <Card title={title} actions={actions}>
          {!sql && (
            <Empty title="Choose a table, or drop a file on the page">
              <p>
                Any table can be sorted, drawn, saved and downloaded without SQL. With SQL, tables
                from different sources can be joined.
              </p>
              <ChooseFileButton />
            </Empty>
          )}
          <div ref={body} className="stack">
            <Answer task={{ ...task, error: error ?? task.error }} doing="Running the query">
              {(rows) => (
                <>
                  {failure && files}
                  {task.stale && task.status !== "running" && <h3>The earlier result</h3>}
                  <Caveats of={rows.pages.caveats} />
                  {!failure && files}
                  <Result rows={rows} run={rows.run}>
                    <ReadAgain
                      recipes={dataframes.recipesOf(rows.sql)}
                      run={rows.run}
                      onDropped={() => setRun(run + 1)}
                    />
                  </Result>
                </>
              )}
            </Answer>
            {!shown && task.status === "failed" && files}
          </div>
        </Card>
      </div>
    </div>
  );
}
