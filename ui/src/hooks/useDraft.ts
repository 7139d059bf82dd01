import { useState } from "react";
import { parseJson } from "../services/address.ts";

/** State that survives a reload of this tab but is no part of a link, such as unsent text. */
export function useDraft<T>(key: string, initial: T): [T, (value: T) => void] {
  const stored = `labport.draft.${key}`;
  const [value, setValue] = useState(() => parseJson(sessionStorage.getItem(stored)) as T);
  return [
    value ?? initial,
    (next) => {
      setValue(() => next);
      try {
        sessionStorage.setItem(stored, JSON.stringify(next));
      } catch {
        sessionStorage.removeItem(stored); // It is too large, and an older draft would mislead.
      }
    },
  ];
}
