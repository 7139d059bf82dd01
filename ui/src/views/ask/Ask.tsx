import { Plus } from "lucide-react";
import { useEffect, useEffectEvent, useRef, useSyncExternalStore } from "react";
import { Answer, Empty, Failure, Notice, WorkStatus } from "../../components/Notices.tsx";
import { setParams, useParams } from "../../hooks/useAddress.ts";
import { useDraft } from "../../hooks/useDraft.ts";
import { useHost } from "../../hooks/useHost.ts";
import { useTask } from "../../hooks/useTask.ts";
import { currentAddress, hrefOf } from "../../services/address.ts";
import { failedWith } from "../../services/host.ts";
import { Conversations, DeleteButton } from "./Conversations.tsx";
import { Chat, type ChatState } from "./chat.ts";
import type { Model } from "./conversation.ts";
import { QuestionForm } from "./QuestionForm.tsx";
import { callsOf, EndedTurn, Exchange, OpenTurn } from "./Turns.tsx";
import "./ask.css";

function NoModel({ error }: Pick<Model, "error">) {
  return (
    <Empty title="Ask needs a language model">
      <p>{error?.message}</p>
      <p>{error?.hint}</p>
      <p>Start labport with one, or ask whoever runs it to. For Ollama on the same machine:</p>
      <code>LABPORT_CHAT_PROVIDER=ollama LABPORT_CHAT_MODEL=qwen3 labport ui …</code>
    </Empty>
  );
}

interface Props {
  chat: Chat;
  state: ChatState;
  model: Model;
  id?: string;
}

function Conversation({ chat, state, model, id }: Props) {
  const [draft, setDraft] = useDraft("ask.question", "");
  const loading = useTask(id, () => chat.load(id ?? ""));
  const turns = state.turns.get(id ?? "") ?? [];
  const calls = turns.flatMap(({ rounds }) => callsOf(rounds));
  const open = state.open?.conversation === id ? state.open : undefined;
  const lost = state.lost?.conversation === id ? state.lost : undefined;
  const mayAsk = model.destination && !state.open && (!id || loading.status === "done");

  // The draft goes only once the server has taken it, and not if it has been changed since.
  const latestDraft = useRef(draft);
  latestDraft.current = draft;
  function ask(question: string) {
    let shown = id;
    void chat.ask(question, id, (named) => {
      if (latestDraft.current === question) setDraft("");
      const { view, params } = currentAddress();
      if (view === "ask" && params.conversation === shown) {
        setParams({ conversation: named }, { replace: true });
      }
      shown = named;
    });
  }
  const again = (question: string) =>
    mayAsk && (
      <button type="button" className="button" onClick={() => ask(question)}>
        Ask again
      </button>
    );

  const list = useRef<HTMLDivElement>(null);
  const follow = useEffectEvent((..._causes: unknown[]) => {
    const consent = list.current?.querySelector(".consent");
    const target = consent ?? [...(list.current?.querySelectorAll(".turn") ?? [])].at(-1);
    target?.scrollIntoView({ block: consent ? "center" : "start" });
  });
  useEffect(
    () => follow(turns.length, open?.question, open?.consent),
    [turns.length, open?.question, open?.consent],
  );

  return (
    <div className="stack" ref={list}>
      {turns.length === 0 && (
        <WorkStatus work={loading} doing="Opening the conversation">
          {!failedWith(loading.error, "conversation_not_found") && (
            <button type="button" className="button" onClick={loading.retry}>
              Try again
            </button>
          )}
        </WorkStatus>
      )}
      {turns.length > 0 && loading.status === "failed" && <Failure error={loading.error} />}
      {!id && !open && !lost && model.destination && (
        <Empty title="Ask about your data in plain language">
          <p>
            A language model chooses what labport runs, and you see each call and its result. It can
            be wrong, so read them.
          </p>
          <p>Writing to a database, or replacing or deleting saved work, waits for your consent.</p>
          {!model.keeps_conversations && <p>Conversations are not kept here.</p>}
        </Empty>
      )}
      {[...turns.entries()].map(([place, turn]) => (
        <EndedTurn
          key={`${id} ${place}`}
          turn={turn}
          all={calls}
          wayOn={place === turns.length - 1 && !lost && again(turn.question)}
        />
      ))}
      {open && <OpenTurn chat={chat} open={open} earlier={calls} />}
      {lost && (
        <Exchange question={lost.question}>
          <Failure error={lost.error}>{again(lost.question)}</Failure>
        </Exchange>
      )}
      {state.open && !open && (
        <Notice tone="info">
          <a href={hrefOf("ask", { conversation: state.open.conversation })}>
            A question of another conversation{" "}
            {state.open.consent ? "needs your consent" : "is being answered"}
          </a>
        </Notice>
      )}
      <p className="visually-hidden" role="status">
        {!open && turns.at(-1)?.answer ? `Answer ${turns.length} is ready.` : ""}
      </p>
      {model.destination ? (
        <QuestionForm
          destination={model.destination}
          text={draft}
          onText={setDraft}
          onAsk={mayAsk ? () => ask(draft) : undefined}
          onStop={open && (() => void chat.stop())}
        />
      ) : (
        <NoModel error={model.error} />
      )}
    </div>
  );
}

export default function Ask() {
  const chat = Chat.of(useHost());
  const state = useSyncExternalStore(chat.subscribe, chat.state);
  const id = useParams().conversation;
  const task = useTask("model", () => chat.model());
  const title = state.turns.get(id ?? "")?.[0]?.question;
  return (
    <div className="ask stack">
      <div className="row spread view-title">
        <h1>Ask</h1>
        <div className="row">
          {id && title && task.value?.keeps_conversations === false && (
            <DeleteButton chat={chat} conversation={{ id, title }} isShown />
          )}
          {id && (
            <a className="button" href={hrefOf("ask")}>
              <Plus aria-hidden /> New conversation
            </a>
          )}
        </div>
      </div>
      <Answer task={task} doing="Opening Ask">
        {(model) => (
          <div className={model.keeps_conversations ? "with-conversations" : undefined}>
            <Conversation {...{ chat, state, model, id }} />
            {model.keeps_conversations && (
              <Conversations chat={chat} changes={state.changes} shown={id} />
            )}
          </div>
        )}
      </Answer>
    </div>
  );
}
