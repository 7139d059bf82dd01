import { Send, Square } from "lucide-react";
import { useRef } from "react";
import type { Model } from "./conversation.ts";

interface Props {
  destination: NonNullable<Model["destination"]>;
  text: string;
  onText: (text: string) => void;
  /** Absent while no question can be taken. */
  onAsk?: () => void;
  /** Present while one is being answered. */
  onStop?: () => void;
}

export function QuestionForm({ destination, text, onText, onAsk, onStop }: Props) {
  const box = useRef<HTMLTextAreaElement>(null);
  const isEmpty = text.trim() === "";
  const press = (action?: () => void) => {
    action?.();
    box.current?.focus();
  };
  return (
    <div className="card question-form">
      <p id="ask-destination" className="small">
        Your questions, and every result that the model reads, go to{" "}
        <strong>{destination.model}</strong> at <strong>{destination.origin}</strong>
        {destination.is_this_machine ? ", an address on labport's own machine." : "."}
      </p>
      <div>
        <textarea
          ref={box}
          aria-label="Your question"
          aria-describedby="ask-destination"
          placeholder="Ask about your data"
          title="Enter asks, and Shift+Enter begins a new line"
          rows={2}
          value={text}
          onChange={(event) => onText(event.target.value)}
          onKeyDown={(event) => {
            if (event.nativeEvent.isComposing) return;
            if (event.key === "Escape") onStop?.();
            if (event.key !== "Enter" || event.shiftKey) return;
            event.preventDefault();
            if (!isEmpty) onAsk?.();
          }}
        />
        {onStop ? (
          <button type="button" className="button" onClick={() => press(onStop)}>
            <Square aria-hidden /> Stop
          </button>
        ) : (
          <button
            type="button"
            className="button primary"
            disabled={isEmpty || !onAsk}
            onClick={() => press(onAsk)}
          >
            <Send aria-hidden /> Ask
          </button>
        )}
      </div>
    </div>
  );
}
