#include "catalogue/embedded/nested_join.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>

#include "base/text.h"
#include "catalogue/reasons.h"
#include "catalogue/values.h"

namespace labport::catalogue {
namespace {

struct KeyedRows {
  std::vector<std::size_t> positions;
  bool has_document = false;
};

using RowsByKey = boost::unordered_flat_map<std::string, KeyedRows>;

std::string join_key(const json::object& document, std::string_view field, const NestedJoin& join) {
  std::string key = key_in(document, field);
  return join.normalize_key ? join.normalize_key(std::move(key)) : key;
}

// The joined file without its documents: the fields and caveats of both files.
DocumentFile joined_fields(const DocumentFile& documents, const DocumentFile& rows,
                           const std::string& name) {
  DocumentFile joined = documents.without_documents();
  joined.declared.emplace_back(name, "nested");
  for (const auto& [inner, type] : rows.declared)
    joined.declared.emplace_back(fmt::format("{}.{}", name, inner), type);
  for (Caveat caveat : rows.caveats.all()) {
    for (std::string& column : caveat.columns) column.insert(0, name + '.');
    if (caveat.subject.empty()) caveat.subject = rows.name();
    joined.caveats.add(std::move(caveat));
  }
  return joined;
}

void report_orphans(const RowsByKey& by_key, const DocumentFile& rows, const NestedJoin& join,
                    DocumentFile& joined) {
  std::vector<std::pair<std::size_t, std::string_view>> left_out;
  for (const auto& [key, keyed] : by_key) {
    if (keyed.has_document) continue;
    for (const std::size_t position : keyed.positions) left_out.emplace_back(position, key);
  }
  if (left_out.empty()) return;
  std::ranges::sort(left_out);
  RowExamples orphans;
  for (const auto& [position, key] : left_out) orphans.add(rows, position, key);
  joined.caveats.add_missing_rows(fmt::format(
      "{} of the {} rows of {} are left out, as their {} is no {} of {}: {}.", orphans.count(),
      rows.size(), rows.name(), join.key, join.parent_key, joined.name(), orphans.text()));
}

}  // namespace

std::string key_in(const json::object& document, std::string_view field) {
  const json::value& value = member(document, with_stored_dots(field));
  if (!value.is_null()) return std::string(trim(scalar_text(value)));
  const std::size_t dot = field.find('.');
  const json::object* inner =
      dot < field.size() ? object_at(document, field.substr(0, dot)) : nullptr;
  return inner != nullptr ? key_in(*inner, field.substr(dot + 1)) : "";
}

Result<void> check_key_column(const DocumentFile& file, const std::string& field) {
  std::vector<std::string> names;
  names.reserve(file.declared.size());
  for (const DeclaredField& one : file.declared) names.push_back(with_plain_dots(one.name));
  // Of JSON only the nested fields that were joined to it are known.
  const bool is_table = !file.declared.empty() && file.declared.front().type != "nested";
  if (!is_table || std::ranges::contains(names, field)) return {};
  return fail(kBadCatalogue, "{} has no column {} to join by.{}", quote(file.name()), quote(field),
              did_you_mean(field, names));
}

void RowExamples::add(const DocumentFile& file, std::size_t position, std::string_view key) {
  constexpr std::size_t kMostNamed = 3;
  if (++count_ > kMostNamed) return;
  first_.push_back(
      fmt::format("{} ({})", key.empty() ? "an empty one" : quote(key), file.place_of(position)));
}

std::string RowExamples::text() const {
  return join(first_, ", ") + (count_ > first_.size() ? ", …" : "");
}

Result<DocumentFile> join_nested(const DocumentFile& documents, const DocumentFile& rows,
                                 const NestedJoin& join, std::size_t max_bytes, const Work& work) {
  TRY(check_key_column(documents, join.parent_key));
  TRY(check_key_column(rows, join.key));
  RowsByKey by_key;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    TRY(work.check());
    by_key[join_key(TRY(rows.document(i)), join.key, join)].positions.push_back(i);
  }
  DocumentFile joined = joined_fields(documents, rows, join.name);
  RowExamples repeats;
  for (std::size_t i = 0; i < documents.size(); ++i) {
    json::object document = TRY(documents.document(i));
    const std::string key = join_key(document, join.parent_key, join);
    KeyedRows keyless;
    KeyedRows& keyed = key.empty() ? keyless : by_key[key];
    if (std::exchange(keyed.has_document, true)) repeats.add(documents, i, key);
    if (join.complete) join.complete(document, key, keyed.positions.size());
    const auto [list, is_new] = document.emplace(join.name, json::array());
    if (!is_new) {
      return fail(kBadCatalogue, "{} has a field {} already. Give the nested file another name.",
                  quote(documents.name()), quote(join.name));
    }
    for (const std::size_t position : keyed.positions) {
      TRY(work.check());
      list->value().get_array().push_back(TRY(rows.document(position)));
    }
    joined.add(to_text(document), documents.number_of(i));
    TRY(check_catalogue_size(joined.name(), joined.bytes(), max_bytes));
  }
  report_orphans(by_key, rows, join, joined);
  if (repeats.count() > 0) {
    joined.caveats.warn(
        fmt::format("{} rows of {} repeat an earlier {}, and each has all of its {} again: {}.",
                    repeats.count(), documents.name(), join.parent_key, join.name, repeats.text()));
  }
  return joined;
}

}  // namespace labport::catalogue
