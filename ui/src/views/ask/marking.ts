/**
 * Cuts text so that every second piece is one of `numbers`, standing whole: 12 is not found in
 * 120, 3.12, 12,000 or R12.
 */
export function splitAtNumbers(text: string, numbers: readonly string[]): string[] {
  if (numbers.length === 0) return [text];
  const any = numbers
    .toSorted((a, b) => b.length - a.length)
    .map((number) => number.replace(/[.*+?^${}()|[\]\\]/g, "\\$&"))
    .join("|");
  return text.split(
    new RegExp(`(?<![A-Za-z\\d_]|\\d\\.|\\d,(?=\\d{3}(?!\\d)))(${any})(?!\\.?\\d|,\\d{3}(?!\\d))`),
  );
}
