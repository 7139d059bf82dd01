import { type ReactNode, useId } from "react";

interface Props {
  title: string;
  /** At the right of the title: usually `Actions`. */
  actions?: ReactNode;
  children: ReactNode;
}

/** A titled part of a view. It is a region of that name. */
export function Card({ title, actions, children }: Props) {
  const id = useId();
  return (
    <section className="card" aria-labelledby={id}>
      <header className="row">
        <h2 id={id}>{title}</h2>
        {actions}
      </header>
      {children}
    </section>
  );
}
