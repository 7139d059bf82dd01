// The address is the state of a view: `#/data?sql=…`. It lies in the fragment, which no server or
// proxy sees.

export type Params = Readonly<Record<string, string | undefined>>;

export interface Address {
  view: string;
  params: Params;
}

export function hrefOf(view: string, params: Params = {}): string {
  const given = Object.entries(params).flatMap(([key, value]) => (value ? [[key, value]] : []));
  return `#/${view}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
}

export function parseAddress(hash: string): Address {
  const [, view = "", query = ""] = hash.match(/^#\/([^?]*)\??(.*)$/s) ?? [];
  return { view, params: Object.fromEntries(new URLSearchParams(query)) };
}

let last = { hash: "", address: parseAddress("") };
let inMemory: string | undefined;

/** For a view in another program's frame, whose address and history are not its own. */
export function keepAddressInMemory(): void {
  inMemory = "";
}

/** If so, only the view itself has written it. */
export function isAddressInMemory(): boolean {
  return inMemory !== undefined;
}

/** The same object for as long as the address is the same. */
export function currentAddress(): Address {
  const hash = inMemory ?? location.hash;
  if (hash !== last.hash) last = { hash, address: parseAddress(hash) };
  return last.address;
}

export function navigate(href: string, { replace = false } = {}): void {
  if (href === (inMemory ?? location.hash)) return;
  if (inMemory === undefined) history[replace ? "replaceState" : "pushState"](null, "", href);
  else inMemory = href;
  dispatchEvent(new HashChangeEvent("hashchange"));
}

export function onAddressChange(listener: () => void): () => void {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}

/** Anyone can write an address or stored text, so this gives nothing for broken JSON. */
export function parseJson(text: string | null | undefined): unknown {
  try {
    return JSON.parse(text ?? "");
  } catch {
    return undefined;
  }
}

/** A list of names in one parameter. Undefined if it holds none. */
export function parseList(text: string | undefined): string[] | undefined {
  const names = parseJson(text);
  return Array.isArray(names) ? names.map(String) : undefined;
}

/** As a parameter, which is absent for an empty list. */
export function listText(names: readonly string[]): string | undefined {
  return names.length > 0 ? JSON.stringify(names) : undefined;
}
