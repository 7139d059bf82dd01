import { RefreshCw } from "lucide-react";
import { useConnection } from "../../hooks/useHost.ts";
import { useTask } from "../../hooks/useTask.ts";
import type { Recipe } from "../../services/dataframes.ts";
import { formatTime } from "../../services/format.ts";

interface Props {
  recipes: Recipe[];
  run: number;
  /** Hears that the tables are gone, so that the next query reads their sources again. */
  onDropped: () => void;
}

/** A table is a copy of its source. This says how old the copy is, and takes a new one. */
export function ReadAgain({ recipes, run, onDropped }: Props) {
  const { host, dataframes } = useConnection();
  // A dropped file cannot change, and the server may no longer have it.
  const renewable = recipes.some(({ upload }) => upload) ? [] : recipes;
  const last = renewable.at(-1);
  const task = useTask(last && [last.tables, run], async () => {
    const times: string[] = [];
    for (const recipe of renewable) {
      // Straight to the host, as asking after a table must not cause it to be read.
      const described = await host
        .callTool("dataframe_describe", { dataframe: recipe.tables[0] })
        .catch(() => undefined);
      const table = described?.tables[0];
      if (!table) continue;
      // A saved table, or an assistant's, may have a name such as `runs`.
      if (table.saved || table.provenance.source !== recipe.tool) return null;
      times.push(table.provenance.createdAt);
    }
    return times.sort()[0];
  });
  if (!task.value || task.stale) return null;
  const drop = () => dataframes.drop(renewable.flatMap(({ tables }) => tables)).then(onDropped);
  return (
    <span className="row">
      Read from its source {formatTime(task.value)}
      <button type="button" className="button quiet" onClick={drop}>
        <RefreshCw aria-hidden /> Read again
      </button>
    </span>
  );
}
