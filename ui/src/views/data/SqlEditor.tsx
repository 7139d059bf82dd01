import { acceptCompletion, autocompletion, closeBrackets } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { SQLDialect } from "@codemirror/lang-sql";
import { bracketMatching, HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { Annotation } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { useEffect, useEffectEvent, useLayoutEffect, useRef } from "react";
import { completions, KEYWORDS, type Schema } from "./completion.ts";

interface Props {
  text: string;
  onChange: (text: string) => void;
  onRun: (text: string) => void;
  schema: Schema;
  /** A stretch of `text` to mark as wrong. */
  problem?: { from: number; to: number; message: string };
}

const DIALECT = SQLDialect.define({
  keywords: KEYWORDS.replace(/\s+/g, " "),
  types: "bigint boolean date decimal double integer timestamp varchar",
  doubleDollarQuotedStrings: true,
});

const COLOURS = HighlightStyle.define([
  { tag: [tags.keyword, tags.typeName, tags.null, tags.bool], class: "sql-keyword" },
  { tag: tags.string, class: "sql-text" },
  { tag: tags.special(tags.string), class: "sql-name" },
  { tag: tags.number, class: "sql-number" },
  { tag: tags.comment, class: "sql-comment" },
]);

/** Marks a change that came from outside, so that it is not reported back. */
const given = Annotation.define<boolean>();

/** Typing over coloured text, Chromium writes a style attribute, which the page's policy refuses. */
const typeOverSelection = EditorView.domEventHandlers({
  beforeinput(event, view) {
    const selected = getSelection();
    if (event.inputType !== "insertText" || !event.data || selected?.type !== "Range") return false;
    // The editor hears of a new selection a moment late, and draws only the lines in view.
    const range = selected.getRangeAt(0);
    const { from, to } = view.state.selection.main.empty
      ? {
          from: view.posAtDOM(range.startContainer, range.startOffset),
          to: view.posAtDOM(range.endContainer, range.endOffset),
        }
      : view.state.selection.main;
    const insert = view.state.toText(event.data);
    const selection = { anchor: from + insert.length };
    view.dispatch({ changes: { from, to, insert }, selection, userEvent: "input.type" });
    return true;
  },
});

export function SqlEditor({ text, onChange, onRun, schema, problem }: Props) {
  const parent = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);
  const changed = useEffectEvent(onChange);
  const run = useEffectEvent(onRun);
  const currentSchema = useEffectEvent(() => schema);

  useLayoutEffect(() => {
    const runAll = (view: EditorView) => {
      run(view.state.doc.toString());
      return true;
    };
    const view = new EditorView({
      parent: parent.current ?? undefined,
      extensions: [
        EditorView.cspNonce.of(
          document.querySelector<HTMLMetaElement>('meta[property="csp-nonce"]')?.nonce ?? "",
        ),
        EditorView.contentAttributes.of({ "aria-label": "SQL query", tabindex: "0" }),
        EditorView.lineWrapping,
        lineNumbers(),
        placeholder("SELECT * FROM …"),
        history(),
        bracketMatching(),
        closeBrackets(),
        typeOverSelection,
        DIALECT.language,
        syntaxHighlighting(COLOURS),
        autocompletion({
          override: [completions(() => currentSchema())],
          icons: false,
          maxRenderedOptions: 8,
        }),
        // With nothing to complete, Tab leaves the editor as it leaves any control.
        keymap.of([
          { key: "Mod-Enter", run: runAll },
          { key: "Tab", run: acceptCompletion },
          ...defaultKeymap,
          ...historyKeymap,
        ]),
        EditorView.updateListener.of(({ docChanged, state, transactions }) => {
          if (docChanged && !transactions.some((one) => one.annotation(given))) {
            changed(state.doc.toString());
          }
        }),
      ],
    });
    editor.current = view;
    return () => view.destroy();
  }, []);

  useLayoutEffect(() => {
    const view = editor.current;
    if (!view || view.state.doc.toString() === text) return;
    view.dispatch({
      changes: { from: 0, to: view.state.doc.length, insert: text },
      annotations: given.of(true),
    });
  }, [text]);

  const { from, to = 0, message = "" } = problem ?? {};
  useEffect(() => {
    const view = editor.current;
    if (!view) return;
    const marks = from === undefined || to > view.state.doc.length ? [] : [{ from, to, message }];
    view.dispatch(
      setDiagnostics(
        view.state,
        marks.map((mark) => ({ ...mark, severity: "error" })),
      ),
      { effects: marks.map((mark) => EditorView.scrollIntoView(mark.from)) },
    );
  }, [from, to, message]);

  return <div ref={parent} className="sql-editor" />;
}
