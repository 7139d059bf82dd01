#include "brapi/uploads/name_index.h"

#include <unicode/unistr.h>

#include <cctype>

#include "base/text.h"
#include "brapi/connection/dialect.h"
#include "brapi/row_fields.h"

namespace labport::brapi {
namespace {

std::pair<NameMatch, std::string> name_index_key(std::string_view name, NameMatch how) {
  if (how < NameMatch::any_case) return {how, std::string(trim(name))};
  std::string folded;
  icu::UnicodeString::fromUTF8(trim(name)).foldCase().toUTF8String(folded);
  return {how, folded};
}

// As a table that has a column for each trait may spell it: "yield_CO_334_0000092".
std::string with_underscores(std::string_view name) {
  std::string plain;
  for (const char c : name) {
    if (std::isalnum(static_cast<unsigned char>(c)) != 0) {
      plain += c;
    } else if (!plain.ends_with('_')) {
      plain += '_';
    }
  }
  return plain;
}

}  // namespace

void NameIndex::add(const std::string& id, std::string_view name, NameMatch how) {
  if (!id.empty() && !trim(name).empty()) ids_[name_index_key(name, how)].insert(id);
}

void NameIndex::add_unit(const json::object& unit) {
  const std::string id = text_at(unit, "observationUnitDbId");
  const std::string& name = names_[id] = text_at(unit, "observationUnitName");
  add(id, name, NameMatch::exact);
  add(id, name, NameMatch::any_case);
}

void NameIndex::add_variable(const json::object& variable) {
  const std::string id = text_at(variable, "observationVariableDbId");
  const std::string& name = names_[id] = text_at(variable, "observationVariableName");
  const std::string bare = without_ontology_term(name);
  const std::string term =
      bare == name ? text_at(variable, "observationVariablePUI") : name.substr(bare.size() + 1);
  add(id, name, NameMatch::exact);
  add(id, bare, NameMatch::without_term);
  add(id, bare, NameMatch::any_case);
  add(id, bare + kToleratedQuirks.term_mark + term, NameMatch::any_case);
  // Without its term, such a spelling could fit the wrong trait: "height 1.5 m", "height 1-5 m".
  if (bare != name) add(id, with_underscores(name), NameMatch::other_name);
  add(id, term, NameMatch::other_name);
  add(id, id, NameMatch::other_name);
  for (const std::string& synonym : texts_at(variable, "synonyms"))
    add(id, synonym, NameMatch::other_name);
}

const std::set<std::string>& NameIndex::find(std::string_view name, NameMatch how) const {
  static const std::set<std::string> kNone;
  const auto found = ids_.find(name_index_key(name, how));
  return found == ids_.end() ? kNone : found->second;
}

const std::set<std::string>& NameIndex::find(std::string_view name) const {
  for (const NameMatch how : kNameMatches) {
    if (const std::set<std::string>& ids = find(name, how); !ids.empty()) return ids;
  }
  return find(name, NameMatch::exact);
}

const std::string* NameIndex::name_of(const std::string& id) const {
  const auto found = names_.find(id);
  return found == names_.end() ? nullptr : &found->second;
}

}  // namespace labport::brapi
