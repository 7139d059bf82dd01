import { RefreshCw } from "lucide-react";
import { Answer, Caveats, Empty } from "../../components/Notices.tsx";
import { useParams } from "../../hooks/useAddress.ts";
import { useTask } from "../../hooks/useTask.ts";
import { BatchCard } from "./BatchCard.tsx";
import { loadBatch } from "./batch.ts";
import { FolderPicker } from "./FolderPicker.tsx";
import { openScans } from "./params.ts";
import { SpectrumById, SpectrumCard } from "./SpectrumCard.tsx";
import { TracesCard } from "./TracesCard.tsx";
import "./runs.css";

export default function Runs() {
  const params = useParams();
  const folder = { directory: params.dir ?? ".", recursive: params.below === "1" };
  const task = useTask(folder, (tools) => loadBatch(tools, folder));
  const { file, scanId } = params;
  const scans = openScans(params);
  return (
    <>
      <div className="row bottom view-title">
        <h1>Runs</h1>
        <FolderPicker folder={folder} />
        <button type="button" className="button quiet" onClick={task.refresh}>
          <RefreshCw aria-hidden /> Read the folder again
        </button>
      </div>
      <Answer task={task} doing="Reading the runs">
        {(batch) =>
          batch.runs.length === 0 ? (
            <>
              <Caveats of={batch} />
              <Empty title="This folder has no mzML runs">
                Choose another folder, or include subfolders. A vendor’s raw files must first be
                converted to mzML, as msconvert does.
              </Empty>
            </>
          ) : (
            <>
              <BatchCard batch={batch} />
              <TracesCard batch={batch}>
                {file && scanId && scans.length === 0 && (
                  <SpectrumById batch={batch} file={file} id={scanId} />
                )}
                {file && scans.length > 0 && (
                  <div className="columns spectra">
                    {[...scans.keys()].map((depth) => (
                      <SpectrumCard
                        key={depth}
                        batch={batch}
                        file={file}
                        scans={scans}
                        depth={depth}
                      />
                    ))}
                  </div>
                )}
              </TracesCard>
            </>
          )
        }
      </Answer>
    </>
  );
}
