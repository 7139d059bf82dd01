import * as fc from "fast-check";
import { expect, test } from "vitest";
import { hrefOf, parseAddress } from "./address.ts";
import { readableName, sqlName, sqlTokens, sqlValue, subquery } from "./sql.ts";

const awkward = fc.string({ unit: fc.constantFrom(..."'\"-;/*$\\\n e&=#?+%é😀") });

test("any text stays one token, as a name or as a value", () => {
  fc.assert(
    fc.property(awkward, (text) => {
      for (const written of [sqlName(text), sqlValue(text), readableName(text)]) {
        const tokens = sqlTokens(`SELECT ${written} FROM t`).map((token) => token.text);
        expect(tokens).toEqual(["SELECT", written, "FROM", "t"]);
      }
    }),
    { seed: 1 },
  );
});

test("a name is quoted only where SQL needs it", () => {
  expect(["dose_mg", "Order", "2nd", "a b"].map(readableName).join()).toBe(
    'dose_mg,"Order","2nd","a b"',
  );
});

test("a subquery loses what follows the query, and nothing within it", () => {
  expect(subquery("SELECT ';' -- why; not\nFROM t; -- done\n;")).toBe(
    "(SELECT ';' -- why; not\nFROM t)",
  );
  expect(subquery("SELECT '--' /* it's */")).toBe("(SELECT '--')");
});

test("an address gives back any state", () => {
  fc.assert(
    fc.property(awkward.filter(Boolean), (sql) => {
      const { hash } = new URL(hrefOf("data", { sql, unset: undefined }), "http://127.0.0.1/");
      expect(parseAddress(hash)).toEqual({ view: "data", params: { sql } });
    }),
    { seed: 1 },
  );
});
