#include "catalogue/mapping.h"

#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "catalogue/documents.h"
#include "catalogue/reasons.h"
#include "catalogue/values.h"
#include "tables/text_file.h"

namespace labport::catalogue {
namespace {

// Words can be neither counted nor matched whole, so a `text` field is served as the keyword
// subfield that a dynamic mapping gives it.
void use_keyword_subfield(Field& field) {
  const json::object* subfields = object_at(field.options, "fields");
  if (field.kind != FieldKind::text || subfields == nullptr) return;
  for (const auto& [key, mapping] : *subfields) {
    const auto option = [&](std::string_view name) { return member(mapping, {name}); };
    if (option("type") != "keyword" || !option("normalizer").is_null() ||
        !option("null_value").is_null() || option("index") == false ||
        option("doc_values") == false) {
      continue;
    }
    field.type = "keyword";
    field.kind = FieldKind::keyword;
    field.keyword_subfield = field.name + '.' + std::string(key);
    if (const auto most = parse_integer(scalar_text(option("ignore_above")))) {
      field.longest_in_subfield = static_cast<std::size_t>(*most);
    }
    field.options.erase("analyzer");
    return;
  }
}

void resolve_alias(const Schema& schema, Field& alias) {
  const Field* target = schema.find(string_at(alias.options, "path").value_or(""));
  if (target == nullptr || target->is_container() || target->level != alias.level) return;
  alias.alias_of = target->name;
  alias.type = target->type;
  alias.kind = target->kind;
  alias.options = target->options;
  alias.options.erase("copy_to");
  alias.keyword_subfield = target->keyword_subfield;
  alias.longest_in_subfield = target->longest_in_subfield;
}

Result<void> add_properties(Schema& schema, const json::object& holder, const std::string& prefix) {
  const json::object* properties = object_at(holder, "properties");
  if (properties == nullptr) return {};
  for (const auto& [key, value] : *properties) {
    const std::string name = prefix + std::string(key);
    if (!value.is_object()) return fail(kBadCatalogue, "The mapping of {} is no object.", name);
    if (schema.fields().size() == kMaxFields) {
      return fail(kBadCatalogue, "The mapping has more than {} fields.", kMaxFields);
    }
    const json::object& mapping = value.get_object();
    Field& field = schema.add(
        {.name = name, .type = std::string(string_at(mapping, "type").value_or("object"))});
    for (const auto& [option, setting] : mapping) {
      if (option != "type" && option != "properties") field.options[option] = setting;
    }
    use_keyword_subfield(field);
    TRY(add_properties(schema, mapping, name + '.'));
  }
  return {};
}

void apply_extended(Schema& schema, const json::object& entry) {
  const Field* known = schema.find(string_at(entry, "fieldName").value_or(""));
  if (known == nullptr) return;
  Field& field = schema.fields()[known->position];
  if (const auto name = string_at(entry, "displayName"); name && !name->empty()) {
    field.display_name = *name;
  }
  if (const auto unit = string_at(entry, "unit")) field.unit = *unit;
  if (const json::value* flag = entry.if_contains("isArray"); flag != nullptr && flag->is_bool()) {
    field.is_array = field.declared_array = flag->get_bool();
  }
}

}  // namespace

Result<json::object> read_json_file(const fs::path& path) {
  std::error_code absent;
  const SourceFile file =
      TRY(SourceFile::open(fs::weakly_canonical(path, absent), path.filename()));
  const Result<json::value> parsed = parse_json(TRY(tables::read_whole_text(file, {})));
  if (parsed && parsed->is_object()) return parsed->get_object();
  return fail(kBadCatalogue, "{} must hold one JSON object. {}", quote(file.name()),
              parsed ? "" : parsed.error().message);
}

std::vector<fs::path> config_files(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code absent;
  for (const fs::path& path : fs::directory_iterator(folder, absent)) {
    const bool hidden = path.filename().native().starts_with('.');
    if (!hidden && to_lower(path.extension().native()) == ".json") files.push_back(path);
  }
  std::ranges::sort(files);
  return files;
}

Result<json::object> read_config(const fs::path& folder) {
  json::object config;
  for (const fs::path& path : config_files(folder)) {
    const json::object part = TRY(read_json_file(path));
    if (!string_at(part, "nestingPrefix").value_or("").empty()) {
      return fail(kBadCatalogue, "{} sets nestingPrefix, which only Arranger itself can serve.",
                  quote(path.filename().native()));
    }
    for (const char* key : {"description", "documentType"}) {
      if (const auto text = string_at(part, key)) config[key] = *text;
    }
    if (const json::value* more = part.if_contains("extended"); more != nullptr) {
      if (!more->is_array()) return fail(kBadCatalogue, "The config's `extended` is no list.");
      json::array& all = config.emplace("extended", json::array()).first->value().get_array();
      all.insert(all.end(), more->get_array().begin(), more->get_array().end());
    }
  }
  return config;
}

Result<Schema> schema_from(const json::object& mappings, const json::object& config) {
  Schema schema;
  TRY(add_properties(schema, mappings, ""));
  for (Field& field : schema.fields()) {
    if (field.type == "alias") resolve_alias(schema, field);
    field.key_as_written = member(config, kKeysAsWritten) == true;
    // Split into words, `CD4+` and `CD4-` would both be "CD 4".
    if (field.key_as_written && !is_plain_word(field.key())) field.display_name = field.name;
  }
  for (const json::value& entry : array_at(config, "extended")) {
    if (entry.is_object()) apply_extended(schema, entry.get_object());
  }
  return schema;
}

void merge_absent(json::object& into, const json::object& from) {
  for (const auto& [key, value] : from) {
    const auto [entry, is_new] = into.emplace(key, value);
    if (!is_new && entry->value().is_object() && value.is_object()) {
      merge_absent(entry->value().get_object(), value.get_object());
    }
  }
}

}  // namespace labport::catalogue
