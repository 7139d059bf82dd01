/**
 * The ids in a pasted column, row or list, each once. A space parts ids only where nothing else
 * does, as an id may hold one.
 */
export function readIds(text: string): string[] {
  const separators = /[\r\n\t,;]/;
  const parts = text.trim().split(separators.test(text.trim()) ? separators : /\s+/);
  return [
    ...new Set(parts.map((part) => part.trim().replace(/^(["'])(.*)\1$/, "$2")).filter(Boolean)),
  ];
}
