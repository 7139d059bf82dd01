// What a SQON means for one schema: Arranger's meaning, with its defects corrected.
//
// Every field is a bag of values, and logic has two values. An *entry* is one element of a nested
// list; for a field outside any, it is the document. Back ends work from this tree alone.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "catalogue/pattern.h"
#include "catalogue/reasons.h"
#include "catalogue/schema.h"
#include "catalogue/sqon/sqon.h"
#include "catalogue/values.h"

namespace labport::catalogue {

// What one entry's values are asked. For `each_of`, different entries may supply the operands.
enum class Test : std::uint8_t { one_of, each_of, gt, gte, lt, lte, between, pattern, present };

enum class Sense : std::uint8_t {
  passes,  // Some entry passes the test.
  fails,   // Some entry fails it.
  never,   // No entry passes it. Only on a nested field: elsewhere that is `fails`.
};

struct Filter {
  enum class Form : std::uint8_t {
    all,  // With no children, everything.
    any,  // With no children, nothing. These two constants stand only at the root.
    none,
    same,  // Leaves that must hold on one entry of `field`, and of each level that they share.
    leaf,
  };

  Form form = Form::all;
  std::vector<Filter> children;
  const Field* field = nullptr;  // For `all`, the outermost path of its pivot, if it has one.

  Test test = Test::one_of;
  Sense sense = Sense::passes;
  std::vector<Operand> operands;  // A bound has one, and `between` two, in order.
  Pattern pattern;

  // An aggregation of a nested field counts entries that pass any leaf of their level that
  // `picks`, and all that are `required`.
  bool picks = false;
  bool required = false;

  [[nodiscard]] bool is_leaf() const { return form == Form::leaf; }
  [[nodiscard]] bool is_everything() const { return form == Form::all && children.empty(); }
  [[nodiscard]] bool is_nothing() const { return form == Form::any && children.empty(); }
  [[nodiscard]] bool is_wildcard() const { return test == Test::pattern && pattern.ignores_case(); }

  // In the order written.
  [[nodiscard]] std::vector<const Filter*> leaves() const;
};

struct Meaning {
  Filter filter;
  std::vector<std::string> notes;  // Where it may not be what the writer had in mind.
};

// Whatever does not suit the schema goes to `problems`, and the result is then of no use.
[[nodiscard]] Meaning interpret(Sqon sqon, const Schema& schema, Problems& problems);

// For one of the four bounds.
[[nodiscard]] Test test_of(Op bound);
[[nodiscard]] bool is_stricter(Test bound, const Operand& one, const Operand& other);

// Whether Arranger takes a value in a list for a pattern, a saved set or the missing marker.
[[nodiscard]] bool is_special(const json::value& value);

}  // namespace labport::catalogue
