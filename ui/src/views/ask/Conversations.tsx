import { Trash2 } from "lucide-react";
import { useState } from "react";
import { Card } from "../../components/Card.tsx";
import { Dialog } from "../../components/Dialog.tsx";
import { Answer, Failure } from "../../components/Notices.tsx";
import { setParams } from "../../hooks/useAddress.ts";
import { useAction, useTask } from "../../hooks/useTask.ts";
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
  const removal = useAction();
  const close = () => {
    removal.reset();
    setAsked(false);
  };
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
        <Dialog title="Delete this conversation?" onClose={close}>
          <p>“{title}” and its answers are deleted for good. Saved tables and cohorts stay.</p>
          {removal.status === "failed" && <Failure error={removal.error} />}
          <div className="row">
            <button type="button" className="button" onClick={close}>
              Cancel
            </button>
            <button
              type="button"
              className="button primary"
              disabled={removal.status === "running"}
              onClick={() => removal.run(remove, close)}
            >
              Delete
            </button>
          </div>
        </Dialog>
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
