// Numbers as they stand on an axis or in a readout.

/** At most `digits` significant digits, but never fewer than a number's whole part needs. */
export function shortNumber(value: number, digits = 4): string {
  if (!Number.isFinite(value)) return String(value);
  const size = Math.abs(value);
  if (size !== 0 && (size >= 1e6 || size < 1e-3)) {
    return value.toExponential(digits - 1).replace(/\.?0*e\+?/, "e");
  }
  const whole = size >= 10 ** (digits - 1);
  return (whole ? Math.round(value) : Number(value.toPrecision(digits))).toLocaleString("en-US", {
    maximumFractionDigits: 20,
  });
}

/** The shortest labels that still give each tick's own value. */
export function tickLabels(ticks: readonly (number | null)[]): string[] {
  const largest = Math.max(...ticks.map((tick) => Math.abs(tick ?? 0)));
  return ticks.map((tick) => {
    if (tick === null) return "";
    const value = Number(tick.toPrecision(13));
    if (value === 0) return "0";
    return largest >= 1e5 || largest < 1e-3
      ? value.toExponential().replace("e+", "e")
      : String(value);
  });
}
