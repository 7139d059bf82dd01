import { type ReactNode, useRef } from "react";
import { Actions } from "./Actions.tsx";
import { Card } from "./Card.tsx";
import { pictureOf } from "./charts/picture.ts";

interface Props {
  title: string;
  /** The query that gives all the rows behind the figure, once there is one. */
  sql: string | undefined;
  /** Names the file, if the title would not. */
  name?: string;
  children: ReactNode;
}

/** A card whose first chart can be downloaded, and whose rows can be saved or opened in Data. */
export function FigureCard({ title, sql, name = title, children }: Props) {
  const body = useRef<HTMLDivElement>(null);
  const actions = sql && <Actions sql={sql} title={name} picture={() => pictureOf(body.current)} />;
  return (
    <Card title={title} actions={actions}>
      <div ref={body} className="stack">
        {children}
      </div>
    </Card>
  );
}
