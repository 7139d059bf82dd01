#include "catalogue/sqon/clauses.h"

#include <algorithm>
#include <set>

#include "base/args.h"
#include "base/text.h"
#include "catalogue/nearest_values.h"
#include "catalogue/problem_list.h"
#include "catalogue/sqon/same_element.h"

namespace labport::catalogue {
namespace {

struct GroupKeys {
  Arg<std::string> combination{"", {.choices = {"and", "or"}}};
  Arg<std::vector<json::object>> clauses{"", {.min = 1}};
  Arg<bool> negate{"", false};
  Arg<bool> sameElement{"", false};
};

// A leaf's keys, except `operator`, which is a C++ keyword, and `value`, which has no one type.
struct LeafKeys {
  Arg<std::optional<std::string>> fieldName{""};
  Arg<std::optional<std::vector<std::string>>> fieldNames{"", {.min = 1}};
  Arg<bool> negate{"", false};
  Arg<std::optional<std::int64_t>> distance{"", {.min = 0, .max = 5}};
};

struct CohortKeys {
  Arg<std::string> cohort{"", {.min = 1}};
  Arg<bool> negate{"", false};
};

constexpr std::string_view kCohortPlace = "the cohort ";

Sqon group_of(Op op, std::vector<Sqon> children, const std::string& place) {
  if (op != Op::not_group && children.size() == 1) return std::move(children.front());
  return {.op = op, .children = std::move(children), .place = place};
}

bool has_cohort(const Sqon& sqon) {
  return is_from_cohort(sqon) || std::ranges::any_of(sqon.children, has_cohort);
}

json::array without_repeats(const json::array& values) {
  std::set<std::string> seen;
  json::array kept;
  for (const json::value& value : values) {
    if (seen.insert(to_text(value)).second) kept.push_back(value);
  }
  return kept;
}

Result<void> check_range(const Sqon& leaf, const Field& field) {
  if (is_bound(leaf.op) && leaf.values.size() > 1) {
    return fail(kInvalidClauses, "`{}` takes one value, not a list.", name_of(leaf.op));
  }
  if (field.kind != FieldKind::date && std::ranges::any_of(leaf.values, &json::value::is_string)) {
    return fail(kInvalidClauses, "{} is of type {}, so its bounds are numbers without quotes.",
                field.name, field.type);
  }
  if (leaf.op != Op::between) return {};
  const bool descends =
      field.kind == FieldKind::date
          ? TRY(read_operand(field, leaf.values[0])).low >
                TRY(read_operand(field, leaf.values[1])).high
          : leaf.values[0].to_number<double>() > leaf.values[1].to_number<double>();
  if (descends) return fail(kInvalidClauses, "`between` takes [min, max], the lower first.");
  return {};
}

Result<void> check_list(const Sqon& leaf, const Field& field) {
  if (leaf.values.empty()) return fail(kInvalidClauses, "value is an empty list.");
  for (const json::value& value : leaf.values) {
    if (!value.is_string() || !std::string_view(value.get_string()).contains('*')) continue;
    return fail(kInvalidClauses,
                "{} has an asterisk, which makes it a pattern. Use wildcard; for this very text, "
                "with the value {}.",
                quote(value.get_string()),
                to_text(json::value(escaped_wildcard(value.get_string()))));
  }
  if (leaf.op == Op::all && leaf.values.size() > 1 && field.level == nullptr &&
      !(field.is_array && field.repeats_in_entry())) {
    return fail(kInvalidClauses,
                "`all` with several values needs a field that can hold several, and isArray is {} "
                "for {}. For any one of them, use `in`.",
                field.is_array ? "false" : "undeclared", field.name);
  }
  return {};
}

class ClauseReader {
 public:
  ClauseReader(const CohortLookup& cohorts, const Index& index, const SqonLimits& limits,
               const Work& work)
      : cohorts_(cohorts), index_(index), limits_(limits), work_(work) {}

  // A clause's own fault goes to `problems`. Any other failure, such as a cancel, is returned.
  Result<std::vector<Sqon>> read_all(std::span<const json::object> clauses,
                                     const std::string& path) {
    std::vector<Sqon> sqons;
    for (std::size_t i = 0; i < clauses.size(); ++i) {
      const std::string place = fmt::format("{}[{}]", path, i);
      const bool is_group = !member(clauses[i], "clauses").is_null();
      if (!is_group && ++result.submitted > limits_.leaves) {
        return fail(kSqonTooLarge, "There are more than {} clauses.", limits_.leaves);
      }
      Result<Sqon> sqon =
          is_group ? read_group(clauses[i], place) : read_condition(clauses[i], place);
      const ErrorCode code = sqon ? ErrorCode::validation : sqon.error().reason.code;
      const bool own_fault = code == ErrorCode::validation || code == ErrorCode::invalid_params;
      if (!sqon && (!own_fault || sqon.error().is(kSqonTooLarge)))
        return std::unexpected(sqon.error());
      if (auto good = problems.take(place, std::move(sqon))) sqons.push_back(*std::move(good));
    }
    return sqons;
  }

  Clauses result;
  ProblemList problems;

 private:
  Result<Sqon> read_group(const json::object& clause, const std::string& place) {
    const auto keys = TRY(read_args<GroupKeys>(clause));
    Sqon group{.op = *keys.combination == "or" ? Op::or_group : Op::and_group,
               .children = TRY(read_all(*keys.clauses, place + ".clauses")),
               .place = place};
    if (*keys.sameElement && has_cohort(group)) {
      return fail(kInvalidClauses,
                  "A cohort is a set of whole documents, so sameElement cannot bind it. Move it "
                  "out of the group.");
    }
    if (*keys.sameElement && group.children.size() == keys.clauses->size()) {
      group = TRY(on_same_element(group, index_.schema(), limits_,
                                  std::bind_front(&ClauseReader::values, this), work_));
    }
    return *keys.negate ? group_of(Op::not_group, {std::move(group)}, place) : group;
  }

  Result<Sqon> read_condition(const json::object& clause, const std::string& place) {
    if (cohorts_ && !member(clause, "cohort").is_null()) return read_cohort(clause, place);
    return read_leaf(clause, place);
  }

  Result<Sqon> read_cohort(const json::object& clause, const std::string& place) {
    const auto keys = TRY(read_args<CohortKeys>(clause));
    const std::string name = std::string(kCohortPlace) + quote(*keys.cohort);
    Sqon cohort = TRY(parse_sqon(TRY(cohorts_(*keys.cohort)), name, limits_));
    ProblemList found;
    std::ignore = check_filter(cohort, index_.schema(), found);
    if (const Result<void> fit = found.check(kInvalidClauses); !fit) {
      return fail(kInvalidClauses, "The cohort no longer fits the catalogue. Save it anew. {}",
                  fit.error().message);
    }
    // A few clauses could otherwise stand for a huge SQON.
    cohort_leaves_ += cohort.leaf_count();
    if (cohort_leaves_ > limits_.leaves) {
      return fail(kSqonTooLarge, "The cohorts have more than {} leaves in all.", limits_.leaves);
    }
    // An empty `or` matches every document, but would vanish inside another `or`.
    splice_groups(cohort);
    if (is_group(cohort.op) && cohort.children.empty()) cohort = {.place = name};
    return *keys.negate ? group_of(Op::not_group, {std::move(cohort)}, place) : cohort;
  }

  Result<Sqon> read_leaf(json::object clause, const std::string& place) {
    TRY(check_keys(clause, {"fieldName", "fieldNames", "operator", "value", "negate", "distance"}));
    const std::string name = scalar_text(member(clause, "operator"));
    const json::value value = member(clause, "value");
    clause.erase("operator");
    clause.erase("value");
    const auto keys = TRY(read_args<LeafKeys>(clause));
    Sqon leaf{.op = TRY(operator_named(name)), .place = place};
    leaf.fields = keys.fieldNames->value_or(std::vector<std::string>());
    if (*keys.fieldName) leaf.fields.push_back(**keys.fieldName);
    if (leaf.fields.empty() || (leaf.op != Op::wildcard && leaf.fields.size() > 1)) {
      return fail(kInvalidClauses, "`{}` needs {}.", name,
                  leaf.op == Op::wildcard ? "fieldNames" : "one fieldName");
    }
    if (*keys.distance && name != "fuzzy")
      return fail(kInvalidClauses, "Only fuzzy has a distance.");
    if (*keys.negate && (leaf.op == Op::not_in || leaf.op == Op::some_not_in)) {
      return fail(kInvalidClauses, "negate on `{}` is a double negative. Use `in`.", name);
    }
    leaf.values = TRY(read_values(leaf.op, value).transform_error([](Error error) {
      error.message.insert(0, "value ");
      return error;
    }));
    if (takes_list(leaf.op)) leaf.values = without_repeats(leaf.values);
    TRY(check_leaf(leaf));
    if (name == "fuzzy") leaf = TRY(resolve_fuzzy(leaf, *keys.distance));
    return *keys.negate ? group_of(Op::not_group, {std::move(leaf)}, place) : leaf;
  }

  // `fuzzy` takes the same keys as a wildcard, so it is read as one and resolved later.
  static Result<Op> operator_named(const std::string& name) {
    if (name == "fuzzy") return Op::wildcard;
    const std::optional<Op> op = op_named(name);
    // get_catalogue_fields lists `filter`, so that alias must work.
    if (op && !is_group(*op) && (name == name_of(*op) || name == "filter")) return *op;
    std::vector<std::string> names = op_names();
    std::erase_if(names, [](const std::string& one) { return is_group(*op_named(one)); });
    names.emplace_back("fuzzy");
    const std::string meant = op && !is_group(*op) ? std::string(name_of(*op)) : name;
    return fail(kInvalidClauses, "operator is {}.{} Use one of {}.", quote(name),
                did_you_mean(meant, names), join(names, ", "));
  }

  Result<void> check_leaf(const Sqon& leaf) const {
    TRY(check_limits(leaf, limits_));
    ProblemList found;
    std::ignore = check_filter(leaf, index_.schema(), found);
    if (const Result<void> fit = found.check(kInvalidClauses); !fit) {
      const std::string& first = fit.error().message.substr(0, fit.error().message.find('\n'));
      return fail(kInvalidClauses, "{}", first.substr(first.find(": ") + 2));
    }
    const Field& field = *index_.schema().find(leaf.fields.front());
    if (leaf.op == Op::wildcard) return {};
    return takes_list(leaf.op) ? check_list(leaf, field) : check_range(leaf, field);
  }

  Result<const std::vector<Bucket>*> values(const Field& field) {
    if (!values_.contains(&field)) values_[&field] = TRY(values_of(index_, field, work_));
    return &values_[&field];
  }

  Result<Sqon> resolve_fuzzy(const Sqon& fuzzy, std::optional<std::int64_t> distance) {
    const std::string_view text = fuzzy.values.front().get_string();
    std::vector<Sqon> parts;
    std::string suggestions;
    for (const std::string& name : fuzzy.fields) {
      TRY(work_.check());
      const std::vector<Bucket>& real = *TRY(values(*index_.schema().find(name)));
      Sqon listed{.op = Op::in, .fields = {name}, .place = fuzzy.place};
      for (const std::string& value : TRY(within_edits(real, text, distance, work_))) {
        if (!is_reserved_list_value(json::string(value))) {
          listed.values.emplace_back(value);
          continue;
        }
        Sqon& literal = parts.emplace_back(fuzzy);
        literal.fields = {name};
        literal.values = {json::string(escaped_wildcard(value))};
      }
      if (!listed.values.empty()) parts.push_back(std::move(listed));
      if (parts.empty() && suggestions.empty()) {
        suggestions = TRY(nearest_.sentence(real, text));
      }
    }
    if (parts.empty()) {
      return fail(kInvalidClauses, "No value of {} is that close to {}.{}",
                  join(fuzzy.fields, " or "), quote(text), suggestions);
    }
    result.caveats.warn(
        fmt::format("{}: fuzzy {} stands for the values in the summary. Check that each is meant.",
                    fuzzy.place, quote(text)));
    return group_of(Op::or_group, std::move(parts), fuzzy.place);
  }

  const CohortLookup& cohorts_;
  const Index& index_;
  const SqonLimits& limits_;
  const Work& work_;
  NearestValueHints nearest_{work_};
  std::map<const Field*, std::vector<Bucket>> values_;
  std::size_t cohort_leaves_ = 0;
};

}  // namespace

bool is_from_cohort(const Sqon& sqon) { return sqon.place.starts_with(kCohortPlace); }

Result<Clauses> read_clauses(std::span<const json::object> clauses, const CohortLookup& cohorts,
                             const Index& index, const SqonLimits& limits, const Work& work) {
  ClauseReader reader(cohorts, index, limits, work);
  reader.result.sqons = TRY(reader.read_all(clauses, "clauses"));
  TRY(reader.problems.check(kInvalidClauses));
  return std::move(reader.result);
}

}  // namespace labport::catalogue
