import { Trash2 } from "lucide-react";
import { useState } from "react";
import { Card } from "../../components/Card.tsx";
import { DeleteDialog } from "../../components/DeleteDialog.tsx";
import { Answer } from "../../components/Notices.tsx";
import { setParams } from "../../hooks/useAddress.ts";
import { useTask } from "../../hooks/useTask.ts";
import { hrefOf } from "../../services/address.ts";
import { countOf, formatTime } from "../../services/format.ts";
import type { Chat } from "./chat.ts";
import type { Summary } from "./conversation.ts";

interface DeleteProps {
  chat: Chat;
  conversation: Pick<Summary, "id" | "title">;
  isShown: boolean;
}

export function DeleteButton({ chat, conversation: { id, title }, isShown }: DeleteProps) {
  const [isAsked, setAsked] = useState(false);
  async function remove() {
    await chat.remove(id);
    if (isShown) setParams({ conversation: undefined }, { replace: true });
  }
  return (
    <>
      <button
        type="button"
        className="button quiet"
        aria-label={`Delete “${title}”`}
        title="Delete"
        onClick={() => setAsked(true)}
      >
        <Trash2 aria-hidden />
      </button>
      {isAsked && (
        <DeleteDialog name="this conversation" remove={remove} onClose={() => setAsked(false)}>
          “{title}” and its answers are deleted for good. Saved tables and cohorts stay.
        </DeleteDialog>
      )}
    </>
  );
}

interface Props {
  chat: Chat;
  changes: number;
  shown?: string;
}

export function Conversations({ chat, changes, shown }: Props) {
  const task = useTask(changes, () => chat.list());
  return (
    <Card title="Conversations">
      <Answer task={task} doing="Listing them">
        {(all) =>
          all.length === 0 ? (
            <p className="muted">Yours will be kept here, in your project.</p>
          ) : (
            <ul className="conversations">
              {all.map((one) => (
                <li key={one.id}>
                  <a
                    href={hrefOf("ask", { conversation: one.id })}
                    aria-current={one.id === shown || undefined}
                  >
                    {one.title}
                    <span className="muted small">
                      {countOf(one.questions, "question")} · {formatTime(one.savedAt)}
                    </span>
                  </a>
                  <DeleteButton chat={chat} conversation={one} isShown={one.id === shown} />
                </li>
              ))}
            </ul>
          )
        }
      </Answer>
    </Card>
  );
}
