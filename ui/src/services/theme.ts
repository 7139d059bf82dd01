// Light or dark: the system's choice, until the person makes their own.

const KEY = "labport.theme";
const prefersDark = () => matchMedia("(prefers-color-scheme: dark)");

function applyTheme(): void {
  const system = prefersDark().matches ? "dark" : "light";
  document.documentElement.dataset.theme = localStorage.getItem(KEY) ?? system;
}

export function followTheme(): void {
  applyTheme();
  prefersDark().addEventListener("change", applyTheme);
}

/** Switching to the theme of the system follows the system again. */
export function switchTheme(): void {
  const dark = document.documentElement.dataset.theme !== "dark";
  if (dark === prefersDark().matches) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, dark ? "dark" : "light");
  applyTheme();
}
