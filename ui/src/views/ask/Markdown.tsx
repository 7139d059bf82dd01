import DOMPurify from "dompurify";
import { Marked } from "marked";
import { useLayoutEffect, useRef } from "react";
import { splitAtNumbers } from "./marking.ts";

const asText = (text: string) => text.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);

// An address that a model writes can carry data to its host, so none can be loaded or followed.
const marked = new Marked({
  breaks: true,
  renderer: {
    html: ({ text }) => asText(text),
    image: ({ text, href }) => asText(`[Picture not loaded: ${text} ${href}]`),
    link({ text, href, tokens }) {
      return text === href ? asText(href) : `${this.parser.parseInline(tokens)} (${asText(href)})`;
    },
    heading({ tokens }) {
      return `<p><strong>${this.parser.parseInline(tokens)}</strong></p>`;
    },
    checkbox: ({ checked }) => (checked ? "☑ " : "☐ "),
  },
  // A tilde means "about" far more often than it strikes out.
  tokenizer: { del: () => undefined },
});

const ALLOWED = {
  ALLOWED_TAGS: "p br hr strong em code pre blockquote ul ol li table thead tbody tr th td".split(
    " ",
  ),
  ALLOWED_ATTR: ["align", "start"],
  ALLOW_ARIA_ATTR: false,
  ALLOW_DATA_ATTR: false,
};

function markNumbers(root: Node, numbers: readonly string[]): void {
  for (const node of [...root.childNodes]) {
    if (!(node instanceof Text)) {
      markNumbers(node, numbers);
      continue;
    }
    const pieces = splitAtNumbers(node.data, numbers).map((piece, place) =>
      place % 2 === 0
        ? piece
        : Object.assign(document.createElement("mark"), {
            textContent: piece,
            title: "No result holds this number",
          }),
    );
    node.replaceWith(...pieces);
  }
}

/** What a model wrote, with the numbers that no result holds marked. It loads nothing. */
export function Markdown({ text, unverified }: { text: string; unverified?: readonly string[] }) {
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const html = marked.parse(text, { async: false });
    const content = DOMPurify.sanitize(html, { ...ALLOWED, RETURN_DOM_FRAGMENT: true });
    if (!content) return;
    markNumbers(content, unverified ?? []);
    for (const table of content.querySelectorAll("table")) table.tabIndex = 0; // It may scroll.
    element.current?.replaceChildren(content);
  }, [text, unverified]);
  return <div ref={element} className="markdown stack tight" />;
}
