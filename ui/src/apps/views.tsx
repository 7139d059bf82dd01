// The view of each tool. src/app/app_views.cpp offers the same tools.

import { CohortView } from "./CohortView.tsx";
import { FieldView } from "./FieldView.tsx";
import { IonChromatogramsView, StoredChromatogramsView } from "./LoadedTracesView.tsx";
import { PlotView } from "./PlotView.tsx";
import { ChromatogramView, SpectrumView } from "./RecordViews.tsx";
import { TableView } from "./TableView.tsx";

export const VIEWS = {
  dataframe_query: TableView,
  dataframe_plot: PlotView,
  get_spectrum: SpectrumView,
  get_chromatogram: ChromatogramView,
  load_chromatograms: StoredChromatogramsView,
  load_ion_chromatograms: IonChromatogramsView,
  execute_query: CohortView,
  brapi_load_plots: FieldView,
};

export type ViewedTool = keyof typeof VIEWS;
