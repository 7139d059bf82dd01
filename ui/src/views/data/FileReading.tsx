import { useState } from "react";
import { CheckField, SelectField, TextField } from "../../components/Fields.tsx";
import { useConnection } from "../../hooks/useHost.ts";
import { inPageWords, FILE_OPTION_LABELS as LABELS } from "../../services/advice.ts";
import type { Recipe } from "../../services/dataframes.ts";
import { baseName, type FileOptions } from "../../services/file-tables.ts";

type Option = keyof typeof LABELS;

interface Control {
  kind: "text" | "number" | "list" | "check" | "choice";
  hint?: string;
  /** The label of each value, which is JSON for a choice. */
  choices?: Record<string, string>;
}

const CONTROLS: Record<Option, Control> = {
  sheet: { kind: "text" },
  encoding: {
    kind: "text",
    choices: {
      "windows-1252": "Western European, as Excel saves it",
      "windows-1250": "Central European",
      "windows-1251": "Cyrillic",
      macintosh: "Older Macs",
      gb18030: "Simplified Chinese",
      shift_jis: "Japanese",
      "utf-16le": "UTF-16",
    },
  },
  date_format: {
    kind: "text",
    hint: "%d/%m/%Y is day first, %m/%d/%Y month first",
    choices: {
      "%d/%m/%Y": "31/12/2024",
      "%m/%d/%Y": "12/31/2024",
      "%d.%m.%Y": "31.12.2024",
      "%d-%m-%Y": "31-12-2024",
      "%d/%m/%y": "31/12/24",
      "%m/%d/%y": "12/31/24",
    },
  },
  century: { kind: "number", hint: "1930 puts them in 1930 to 2029" },
  decimal_mark: { kind: "choice", choices: { '"point"': "Point: 1.5", '"comma"': "Comma: 1,5" } },
  header: { kind: "choice", choices: { true: "Yes", false: "No" } },
  skip_rows: { kind: "number", hint: "Not counting empty rows" },
  text_columns: { kind: "list", hint: "With ; between them" },
  missing: { kind: "list", hint: "Such as -999; n.d. Write [] for none at all" },
  keep_totals: { kind: "check" },
  keep_ragged_rows: { kind: "check" },
  strip_apostrophes: { kind: "choice", choices: { true: "Yes", false: "No" } },
};

const MOST_ANSWERS = 12;

const OPTIONS = Object.keys(CONTROLS) as Option[];

function toText(option: Option, value: unknown): string {
  if (value === undefined) return "";
  if (Array.isArray(value)) return value.join("; ") || "[]";
  return CONTROLS[option].kind === "text" ? String(value) : JSON.stringify(value);
}

function fromText(option: Option, text: string): unknown {
  const { kind } = CONTROLS[option];
  if (text.trim() === "") return undefined;
  if (kind === "text") return text;
  if (kind === "number") return Number(text);
  if (kind !== "list" || text.trim() === "[]") return JSON.parse(text);
  return text.split(";").flatMap((item) => item.trim() || []);
}

/** The answers to a warning that has only a few, each of which is one click. */
function answersTo(message: string): { label: string; option: Option; value: string }[] {
  const dayFirst = message.match(/reads two ways\. Pass `date_format`.*?"(%d[^"]*%m[^"]*)"/)?.[1];
  if (dayFirst) {
    const monthFirst = dayFirst.replace(/%d(.*?)%m/, "%m$1%d");
    return [
      { label: "The day comes first", option: "date_format", value: dayFirst },
      { label: "The month comes first", option: "date_format", value: monthFirst },
    ];
  }
  const [, loaded, all = ""] =
    message.match(/^Only the \w+ (".*?") was loaded, of (.*)\. Pass `sheet`/) ?? [];
  const sheets = (all.match(/"[^"]+"/g) ?? []).filter((sheet) => sheet !== loaded);
  if (sheets.length > MOST_ANSWERS || all.includes("…")) return [];
  return sheets.map((sheet) => ({
    label: `Read ${sheet}`,
    option: "sheet",
    value: sheet.slice(1, -1),
  }));
}

interface FieldProps {
  option: Option;
  table: string;
  value: string;
  onChange: (text: string) => void;
}

function OptionField({ option, table, value, onChange }: FieldProps) {
  const { kind, hint, choices = {} } = CONTROLS[option];
  const label = LABELS[option];
  const options = Object.entries(choices).map(([choice, text]) => ({ value: choice, label: text }));
  if (kind === "check") {
    const onCheck = (checked: boolean) => onChange(checked ? "true" : "");
    return <CheckField label={label} checked={value === "true"} onChange={onCheck} />;
  }
  if (kind === "choice") {
    const all = [{ value: "", label: "Judge from the file" }, ...options];
    return <SelectField label={label} value={value} options={all} onChange={onChange} />;
  }
  const list = `${table}-${option}`;
  return (
    <div>
      <TextField
        {...{ label, hint, value, onChange, list }}
        type={kind === "number" ? kind : "text"}
      />
      <datalist id={list}>
        {options.map((choice) => (
          <option key={choice.value} {...choice} />
        ))}
      </datalist>
    </div>
  );
}

interface Props {
  recipe: Recipe;
  /** The warnings and errors on show. The options that they name come first. */
  messages: string[];
  onApply: (options: FileOptions) => void;
}

/** How a file was read, and the options that read it another way. */
export function FileReading({ recipe, messages, onApply }: Props) {
  const { dataframes } = useConnection();
  const file = String(recipe.args.file);
  const [texts, setTexts] = useState(() =>
    Object.fromEntries(OPTIONS.map((option) => [option, toText(option, recipe.args[option])])),
  );
  const isWanted = (option: Option) => messages.some((text) => text.includes(`\`${option}\``));
  const chosen = OPTIONS.filter((option) => recipe.args[option] !== undefined);

  function submit(changes: Record<string, string> = {}) {
    const all = { ...texts, ...changes };
    const values = OPTIONS.map((option) => [option, fromText(option, all[option] ?? "")]);
    onApply({ ...Object.fromEntries(values), file });
  }
  const fields = (options: Option[]) => (
    <div className="file-options">
      {options.map((option) => (
        <OptionField
          key={option}
          option={option}
          table={recipe.tables.join()}
          value={texts[option] ?? ""}
          onChange={(text) => setTexts({ ...texts, [option]: text })}
        />
      ))}
    </div>
  );
  const answers = messages
    .flatMap(answersTo)
    .filter(({ label }, at, all) => all.findIndex((other) => other.label === label) === at);
  const wanted = OPTIONS.filter(
    (option) => isWanted(option) && !answers.some((answer) => answer.option === option),
  );
  const apply = (
    <button type="submit" className="button primary">
      Read the file this way
    </button>
  );

  return (
    <form
      className="file-reading stack tight"
      aria-label={`How ${baseName(file)} is read`}
      onSubmit={(event) => {
        event.preventDefault();
        submit();
      }}
    >
      {answers.length > 0 && (
        <div className="row">
          {answers.map(({ label, option, value }) => (
            <button
              key={label}
              type="button"
              className="button"
              onClick={() => submit({ [option]: value })}
            >
              {label}
            </button>
          ))}
        </div>
      )}
      {wanted.length > 0 && fields(wanted)}
      <details>
        <summary>
          {wanted.length > 0 ? "More options for" : "Options for reading"} {baseName(file)}
          {chosen.length > 0 && ` (set: ${chosen.map((option) => LABELS[option]).join(", ")})`}
        </summary>
        <div className="stack tight">
          <p className="muted small">{dataframes.notesOf(recipe).map(inPageWords).join(" ")}</p>
          {fields(OPTIONS.filter((option) => !wanted.includes(option)))}
          {wanted.length === 0 && apply}
        </div>
      </details>
      {wanted.length > 0 && apply}
    </form>
  );
}
