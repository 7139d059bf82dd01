#include "catalogue/sqon/grammar.h"

#include "base/json.h"
#include "base/version.h"
#include "catalogue/sqon/sqon.h"

namespace labport::catalogue {
namespace {

constexpr std::string_view kDraft = "https://json-schema.org/draft/2020-12/schema";

json::object list_of(const json::object& item, int least) {
  return {{"type", "array"}, {"items", item}, {"minItems", least}};
}

json::object node_schema(Op op, const json::object& content) {
  json::array spellings{json::string(name_of(op))};
  for (const auto& [alias, meant] : op_aliases()) {
    if (meant.get_string() == name_of(op)) spellings.emplace_back(alias);
  }
  return {{"type", "object"},
          {"properties",
           json::object{{"op", json::object{{"enum", spellings}}},
                        {"content", content},
                        {"pivot", json::object{{"type", json::array{"string", "null"}}}}}},
          {"required", json::array{"op", "content"}},
          {"additionalProperties", false}};
}

json::object leaf_content(Op op) {
  const json::object text{{"type", "string"}};
  const json::object scalar{{"type", json::array{"string", "number", "boolean"}}};
  json::object value{{"anyOf", json::array{scalar, list_of(scalar, op >= Op::all ? 1 : 0)}}};
  if (op == Op::wildcard) value = text;
  if (op == Op::between) (value = list_of(scalar, 2))["maxItems"] = 2;
  const char* key = op == Op::wildcard ? "fieldNames" : "fieldName";
  return {{"type", "object"},
          {"properties",
           json::object{{key, op == Op::wildcard ? list_of(text, 1) : text}, {"value", value}}},
          {"required", json::array{key, "value"}},
          {"additionalProperties", false}};
}

json::object operator_facts(Op op) {
  const bool ranged = is_bound(op) || op == Op::between;
  std::string value_type = ranged ? "number | date" : "string | number | boolean";
  if (op == Op::all || op == Op::between) {
    value_type = fmt::format("Array<{}>", value_type);
  } else if (takes_list(op)) {
    value_type = fmt::format("{0} | Array<{0}>", value_type);
  }
  const json::array ordered{"long", "integer", "float",      "double",       "date",
                            "byte", "short",   "half_float", "scaled_float", "unsigned_long"};
  return {{"op", name_of(op)},
          {"fieldRef", op == Op::wildcard ? "fieldNames" : "fieldName"},
          {"applicableTo", ranged ? json::value(ordered) : json::value("all")},
          {"valueType", op == Op::wildcard ? "string" : value_type}};
}

}  // namespace

json::object sqon_grammar() {
  const json::object itself{{"$ref", "#/$defs/SQON"}};
  json::array combinations;
  json::array leaves;
  json::array forms;
  for (const std::string& name : op_names()) {
    const Op op = *op_named(name);
    forms.push_back(node_schema(op, is_group(op) ? list_of(itself, 0) : leaf_content(op)));
    if (is_group(op)) combinations.emplace_back(name);
    if (!is_group(op)) leaves.push_back(operator_facts(op));
  }
  json::object schema = itself;
  schema["$defs"].emplace_object()["SQON"].emplace_object()["anyOf"] = std::move(forms);
  return {{"$schema", kDraft},
          {"title", "Serialized Query Object Notation"},
          {"description", "The filters that execute_query takes. build_sqon writes them for you."},
          {"version", kVersion},
          {"aliases", op_aliases()},
          {"operators", json::object{{"combination", combinations}, {"field", leaves}}},
          {"schema", schema}};
}

}  // namespace labport::catalogue
