import { Activity, Sprout, Table2, Users } from "lucide-react";
import { Card } from "../../components/Card.tsx";
import { ChooseFileButton } from "../../components/FileDrop.tsx";
import { Caveats } from "../../components/Notices.tsx";
import { useHost, useOffers } from "../../hooks/useHost.ts";
import { useTask } from "../../hooks/useTask.ts";
import { hrefOf } from "../../services/address.ts";
import { listCatalogues } from "../../services/listing.ts";
import { SavedWork } from "./SavedWork.tsx";
import { CatalogueSources, DatabaseSource, RunsSource } from "./Sources.tsx";
import "./home.css";

const FIRST_STEPS = [
  {
    needs: "execute_query",
    view: "cohorts",
    icon: Users,
    title: "Pick a cohort",
    text: "Filter cases with live counts, then compare groups and their survival.",
  },
  {
    needs: "load_runs",
    view: "runs",
    icon: Activity,
    title: "Check a batch of runs",
    text: "Find failed injections, follow an m/z across runs, and click through to a spectrum.",
  },
  {
    needs: "brapi_find_studies",
    view: "trials",
    icon: Sprout,
    title: "Rank the lines of a trial",
    text: "See the field as a map, spot outliers, and get adjusted means.",
  },
  {
    needs: "dataframe_query",
    view: "data",
    icon: Table2,
    title: "Explore any table",
    text: "Sort it, draw it or join it to another, then save or download the result.",
  },
] as const;

export default function Home() {
  const { server } = useHost();
  const offers = useOffers();
  const catalogues = useTask(offers("list_catalogues") || null, listCatalogues);
  return (
    <div className="home stack">
      <h1>{server.sample ? "Try labport on synthetic data" : "Your lab's data"}</h1>
      <section className="stack tight" aria-label="Connected sources">
        <h2 className="visually-hidden">Connected sources</h2>
        <ul className="sources">
          {offers("list_catalogues") && <CatalogueSources task={catalogues} />}
          {offers("list_files") && <RunsSource />}
          {server.databases.map((alias) => (
            <DatabaseSource key={alias} alias={alias} />
          ))}
        </ul>
        <Caveats of={catalogues.value} />
      </section>
      <div className="columns">
        <Card title="What to try first">
          <ul className="home-list">
            {FIRST_STEPS.filter(({ needs }) => offers(needs)).map((step) => (
              <li key={step.view}>
                <step.icon aria-hidden />
                <div>
                  <a href={hrefOf(step.view)}>{step.title}</a>
                  <p className="muted small">{step.text}</p>
                </div>
              </li>
            ))}
          </ul>
          {server.uploadBytes > 0 && (
            <div className="drop-here row spread">
              <span className="muted">Drop a spreadsheet anywhere to open it as a table.</span>
              <ChooseFileButton />
            </div>
          )}
        </Card>
        <SavedWork catalogues={catalogues} />
      </div>
      <p className="muted small">
        labport {server.version} ·{" "}
        <a href="assets/licenses.txt">Licences of the page's libraries</a>
      </p>
    </div>
  );
}
