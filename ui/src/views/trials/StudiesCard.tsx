// The studies of a database, to search and tick.

import { useMemo, useState } from "react";
import { Actions } from "../../components/Actions.tsx";
import { Card } from "../../components/Card.tsx";
import { Grid } from "../../components/Grid.tsx";
import { Answer, Caveats, Empty } from "../../components/Notices.tsx";
import { Ticked } from "../../components/Ticked.tsx";
import { setParams } from "../../hooks/useAddress.ts";
import { useDraft } from "../../hooks/useDraft.ts";
import type { Task } from "../../hooks/useTask.ts";
import { currentAddress, listText, parseList } from "../../services/address.ts";
import { countOf, formatCount, natural } from "../../services/format.ts";
import type { Sort } from "../../services/row-pages.ts";
import type { Studies, Study } from "./studies.ts";

const LABELS = {
  study: "Study",
  trial: "Trial",
  location: "Location",
  season: "Season",
  crop: "Crop",
  program: "Program",
};
const COLUMNS = Object.keys(LABELS).map((name) => ({ name, type: "VARCHAR" }));

function pick(ids: readonly string[]) {
  setParams({ studies: listText([...new Set(ids)]), set: undefined });
}

function toggle(id: string) {
  const picked = parseList(currentAddress().params.studies) ?? [];
  pick(picked.includes(id) ? picked.filter((one) => one !== id) : [...picked, id]);
}

function StudyList({ studies, picked }: { studies: Study[]; picked: readonly string[] }) {
  const [text, setText] = useDraft("trials.search", "");
  const [sort, setSort] = useState<Sort>();
  const source = useMemo(() => {
    const words = text.toLowerCase().split(/\s+/);
    const found = studies.filter((study) => {
      const all = Object.values(study).join(" ").toLowerCase();
      return words.every((word) => all.includes(word));
    });
    const key = COLUMNS[(sort?.position ?? 1) - 1]?.name as keyof Study;
    if (sort)
      found.sort(
        (one, other) => natural(one[key] ?? "", other[key] ?? "") * (sort.descending ? -1 : 1),
      );
    return {
      columns: COLUMNS,
      rowCount: found.length,
      row: (index: number) => found[index],
      found,
    };
  }, [studies, text, sort]);

  const last = studies.find((study) => study.id === picked.at(-1));
  const rest = studies.filter(
    (study) => last?.trialId && study.trialId === last.trialId && !picked.includes(study.id),
  );
  const matching = text.trim() ? source.found.filter((study) => !picked.includes(study.id)) : [];
  const addButton = (added: Study[], label: string) => (
    <button
      type="button"
      className="button wrapping"
      onClick={() => pick([...picked, ...added.map((study) => study.id)])}
    >
      {label}
    </button>
  );
  const columns = Object.fromEntries(
    Object.entries(LABELS).map(([name, label]) => [name, { label }]),
  );
  return (
    <>
      <div className="row">
        <input
          type="search"
          aria-label="Search the studies"
          placeholder="Search by name, place or year"
          size={30}
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
        <span className="muted" role="status">
          {formatCount(picked.length)} of {countOf(studies.length, "study", "studies")} picked
        </span>
        {matching.length > 1 &&
          addButton(matching, `Add the ${formatCount(matching.length)} studies that match`)}
        {rest.length > 0 &&
          addButton(
            rest,
            `Add the ${countOf(rest.length, "other study", "other studies")} of ${last?.trial ?? "its trial"}`,
          )}
        {picked.length > 0 && (
          <button type="button" className="button quiet" onClick={() => pick([])}>
            Clear
          </button>
        )}
      </div>
      {source.rowCount === 0 ? (
        <Empty title="No study matches">Try fewer words.</Empty>
      ) : (
        <Grid
          label="Studies"
          source={source}
          height={8}
          columns={{
            ...columns,
            study: {
              label: "Study",
              extraWidth: 24,
              render: (name, row) => (
                <Ticked on={picked.includes(String(row.id))}>{String(name)}</Ticked>
              ),
            },
          }}
          sort={sort}
          onSort={setSort}
          onRange={() => {}}
          onPick={(row) => toggle(String(row.id))}
          isPicked={(row) => picked.includes(String(row.id))}
        />
      )}
    </>
  );
}

export function StudiesCard({ task, picked }: { task: Task<Studies>; picked: readonly string[] }) {
  const sql = task.value?.sql;
  return (
    <Card title="Studies" actions={sql && <Actions sql={sql} title="Studies" />}>
      <Answer task={task} doing="Asking the database">
        {(answer) => (
          <div className="stack tight">
            <Caveats of={answer} />
            {answer.studies.length > 0 ? (
              <StudyList studies={answer.studies} picked={picked} />
            ) : (
              <Empty title="This database shows no studies">
                If it has some, labport may need to sign in to it.
              </Empty>
            )}
          </div>
        )}
      </Answer>
    </Card>
  );
}
