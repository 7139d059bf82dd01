import {
  Activity,
  House,
  type LucideIcon,
  MessageSquare,
  Sprout,
  Table2,
  Users,
} from "lucide-react";
import { type ComponentType, lazy } from "react";
import type { ToolName } from "../services/host.ts";

export interface View {
  /** Its place in the address. */
  id: string;
  title: string;
  icon: LucideIcon;
  /** Each view is downloaded when it is first opened. */
  component: ComponentType;
  /** A tool that the server offers only if it has the view's source, and how to give it one. */
  needs?: { tool: ToolName; source: string; flag: string };
}

export const VIEWS: View[] = [
  { id: "", title: "Home", icon: House, component: lazy(() => import("../views/home/Home.tsx")) },
  {
    id: "ask",
    title: "Ask",
    icon: MessageSquare,
    component: lazy(() => import("../views/ask/Ask.tsx")),
  },
  {
    id: "cohorts",
    title: "Cohorts",
    icon: Users,
    component: lazy(() => import("../views/cohorts/Cohorts.tsx")),
    needs: { tool: "execute_query", source: "catalogue", flag: "--catalogue donors=donors.csv" },
  },
  {
    id: "runs",
    title: "Runs",
    icon: Activity,
    component: lazy(() => import("../views/runs/Runs.tsx")),
    needs: { tool: "load_runs", source: "folder of mzML runs", flag: "--data runs/" },
  },
  {
    id: "trials",
    title: "Trials",
    icon: Sprout,
    component: lazy(() => import("../views/trials/Trials.tsx")),
    needs: {
      tool: "brapi_find_studies",
      source: "breeding database",
      flag: "--brapi lab=https://HOST/brapi/v2",
    },
  },
  {
    id: "data",
    title: "Data",
    icon: Table2,
    component: lazy(() => import("../views/data/Data.tsx")),
  },
];
