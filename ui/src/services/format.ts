// Numbers as the page shows them. The decimal mark is always a point, as it is in SQL.

const WHOLE = new Intl.NumberFormat("en-US");

export function formatCount(count: number): string {
  return WHOLE.format(count);
}

/** "1 run", "1,200 runs". */
export function countOf(count: number, one: string, many = `${one}s`): string {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}

/** Rounded to significant digits, though never to fewer than its whole part has. */
export function formatNumber(value: number | null | undefined, digits = 4): string {
  if (value == null) return "–";
  const size = Math.abs(value);
  if (size >= 1e12 || (size > 0 && size < 1e-4)) return value.toExponential(digits - 1);
  return value.toLocaleString("en-US", {
    maximumSignificantDigits: digits,
    maximumFractionDigits: 0,
    roundingPriority: "morePrecision",
  });
}

export function formatBytes(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${formatNumber(bytes / 1024 ** power, 2)} ${["bytes", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

export function formatTime(iso: string): string {
  return new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

/** A name that SQL takes without quotes, made from a title. */
export function plainName(title: string, longest = 32): string {
  const words = title
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z0-9]+/g);
  const name = words?.join("_").slice(0, longest).replace(/_$/, "") ?? "data";
  return /^\d/.test(name) ? `t_${name}` : name;
}

/** "a, b, c and 12 more". */
export function someOf(names: readonly string[], most = 6): string {
  const rest = names.length - most;
  return names.slice(0, most).join(", ") + (rest > 0 ? ` and ${formatCount(rest)} more` : "");
}

/** A p or q value, to three digits however small it is. */
export function formatP(value: number | null | undefined): string {
  return value === 0 ? "< 1e-300" : formatNumber(value, 3);
}

/** Orders text as people do, with 9 before 10. */
export const natural = new Intl.Collator("en", { numeric: true }).compare;
