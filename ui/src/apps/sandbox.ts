// What a document must do differently in a host's frame.

import type { McpUiHostContext, McpUiStyleVariableKey } from "@modelcontextprotocol/ext-apps";

const HOST_COLOURS: [token: string, variable: McpUiStyleVariableKey][] = [
  ["--surface", "--color-background-primary"],
  ["--text", "--color-text-primary"],
];

/** A canvas cannot read a colour such as `light-dark(…)`, so the browser resolves it first. */
function plainColour(colour: string): string {
  const probe = document.body.appendChild(document.createElement("span"));
  probe.style.color = colour;
  const plain = getComputedStyle(probe).color;
  probe.remove();
  return plain;
}

export function followHostTheme(context: McpUiHostContext | undefined): void {
  const { dataset, style } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  dataset.theme = context?.theme ?? system;
  const given = context?.styles?.variables;
  // The host's background with our text, or the reverse, might not be readable.
  const hasColours = HOST_COLOURS.every(([, name]) => CSS.supports("color", given?.[name] ?? ""));
  for (const [token, name] of HOST_COLOURS) {
    style.setProperty(token, hasColours ? plainColour(given?.[name] ?? "") : null);
  }
  style.setProperty("--font", given?.["--font-sans"] ?? null);
}

/** Without `allow-forms`, a frame's forms fire no submit event. Enter also clicks the button. */
export function submitFormsByScript(): void {
  document.addEventListener("click", (event) => {
    const button = event.target instanceof Element ? event.target.closest("button") : null;
    if (button?.type !== "submit" || !button.form) return;
    event.preventDefault();
    if (!button.form.reportValidity()) return;
    button.form.dispatchEvent(new SubmitEvent("submit", { bubbles: true, cancelable: true }));
  });
}
