import "./styles/tokens.css";
import "./styles/base.css";
import "./components/components.css";
import { createRoot } from "react-dom/client";
import { Connect } from "./routes/Connect.tsx";
import { takeTokenFromAddress } from "./services/sign-in.ts";
import { followTheme } from "./services/theme.ts";

followTheme();
await takeTokenFromAddress();
// The printed address may be pasted into a tab that is open already.
addEventListener("hashchange", async () => (await takeTokenFromAddress()) && location.reload());

const root = document.getElementById("root");
if (root) createRoot(root).render(<Connect />);
