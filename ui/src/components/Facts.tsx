import type { ReactNode } from "react";
import "./facts.css";

/** Labelled values side by side. One that is null or undefined is left out. */
export function Facts({ of, large }: { of: Record<string, ReactNode>; large?: boolean }) {
  return (
    <dl className={`facts ${large ? "large" : ""}`}>
      {Object.entries(of).map(
        ([label, value]) =>
          value != null && (
            <div key={label}>
              <dt>{label}</dt>
              <dd className="number">{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

interface TableProps {
  label: string;
  header: readonly string[];
  /** The first cell of each row names it. */
  rows: readonly (readonly ReactNode[])[];
}

/** A few rows of results, all in view. A query's rows go in a `QueryTable`. */
export function ResultTable({ label, header, rows }: TableProps) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: on a phone it scrolls, by the keys too.
    <section className="result-table" aria-label={label} tabIndex={0}>
      <table>
        <thead>
          <tr>
            {[...header.entries()].map(([place, text]) => (
              <th key={place} scope="col">
                {text}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {[...rows.entries()].map(([row, [name, ...cells]]) => (
            <tr key={row}>
              <th scope="row">{name}</th>
              {[...cells.entries()].map(([place, cell]) => (
                <td key={place}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
