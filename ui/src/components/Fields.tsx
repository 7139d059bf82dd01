import { type ComponentProps, type ReactNode, useId } from "react";

interface FieldProps {
  label: string;
  hint?: string;
}

function Field({ label, hint, control }: FieldProps & { control: (ids: object) => ReactNode }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {control({ id, "aria-describedby": hint && `${id}-hint` })}
      {hint && (
        <span id={`${id}-hint`} className="muted small">
          {hint}
        </span>
      )}
    </div>
  );
}

type Changing = { onChange: (value: string) => void };

export function TextField({
  label,
  hint,
  onChange,
  ...input
}: FieldProps & Changing & Omit<ComponentProps<"input">, "onChange">) {
  const control = (ids: object) => (
    <input {...ids} {...input} onChange={(event) => onChange(event.target.value)} />
  );
  return <Field label={label} hint={hint} control={control} />;
}

interface SelectProps extends FieldProps, Changing {
  value: string;
  options: readonly (string | { value: string; label: string })[];
}

export function SelectField({ label, hint, value, options, onChange }: SelectProps) {
  const control = (ids: object) => (
    <select {...ids} value={value} onChange={(event) => onChange(event.target.value)}>
      {options
        .map((option) => (typeof option === "string" ? { value: option, label: option } : option))
        .map((option) => (
          <option key={option.value} value={option.value}>
            {option.label}
          </option>
        ))}
    </select>
  );
  return <Field label={label} hint={hint} control={control} />;
}

interface CheckProps {
  label: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
}

export function CheckField({ label, checked, onChange }: CheckProps) {
  return (
    <label className="row">
      <input
        type="checkbox"
        checked={checked}
        onChange={(event) => onChange(event.target.checked)}
      />
      {label}
    </label>
  );
}
