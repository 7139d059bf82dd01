#include "catalogue/opensearch/cluster_gaps.h"

#include <algorithm>

#include "catalogue/opensearch/query_dsl.h"

namespace labport::catalogue {
namespace {

// The limit counts UTF-16 units, and a text never has more of those than bytes.
bool may_be_left_out(const Field& field, std::string_view value) {
  return field.longest_in_subfield && value.size() > *field.longest_in_subfield;
}

bool may_match_long_values(const Filter& leaf) {
  return leaf.comparison == Comparison::pattern ||
         std::ranges::any_of(leaf.operands, [&](const Operand& one) {
           return may_be_left_out(*leaf.field, one.text);
         });
}

// An index refuses a number or a date that its own type cannot hold.
bool exceeds_an_index(const Filter& leaf) {
  const Field& field = *leaf.field;
  return field.range_of_every_index && std::ranges::any_of(leaf.operands, [&](const Operand& one) {
           const double number = number_of_rank(field, one.low);
           return number < field.range_of_every_index->first ||
                  number > field.range_of_every_index->second;
         });
}

void add_leaves(const Selection& selection, std::vector<const Field*>& fields) {
  for (const auto& [field, children] : selection) {
    if (children.empty()) fields.push_back(field);
    add_leaves(children, fields);
  }
}

}  // namespace

Result<std::optional<ClusterGap>> ClusterGaps::find(const Search& search, const Work& work) const {
  ClusterGap gap;
  std::map<const Field*, bool> has_long;
  // Whether the cluster fails at this use of the field. The first failure explains the gap.
  const auto fails = [&](const Field& field, bool reads_every_value,
                         bool out_of_range) -> Result<bool> {
    if (field.type == "conflict") {
      return fail(kUnsupportedQuery,
                  "{} is an object in some indices and a value in others. Serve those as separate "
                  "catalogues.",
                  field.name);
    }
    if (field.indexed_without_fractions) {
      if (gap.why.empty())
        gap.why = fmt::format("The cluster has cut the fractions off {}.", field.name);
      return true;
    }
    if (field.agreement == IndexAgreement::different || out_of_range) {
      if (gap.why.empty()) gap.why = fmt::format("The indices map {} differently.", field.name);
      return true;
    }
    if (reads_every_value && field.type == "constant_keyword") {
      if (gap.why.empty())
        gap.why =
            fmt::format("OpenSearch takes the name of the index for the value of {}.", field.name);
      return true;
    }
    if (!reads_every_value || !field.longest_in_subfield) return false;
    if (!has_long.contains(&field)) has_long.emplace(&field, TRY(has_long_values(field, work)));
    if (has_long[&field] && gap.why.empty()) {
      gap.why = fmt::format("{} lacks the values above its ignore_above of {} characters.",
                            field.keyword_subfield, *field.longest_in_subfield);
    }
    return has_long[&field];
  };
  for (const Filter* leaf : search.filter.leaves()) {
    if (TRY(fails(*leaf->field, may_match_long_values(*leaf), exceeds_an_index(*leaf))))
      gap.leaves.insert(leaf);
  }
  for (const Field* field : search.facets) TRY(fails(*field, true, false));
  for (const SortKey& key : search.sort) TRY(fails(*key.field, true, false));
  if (gap.why.empty()) return std::nullopt;
  return gap;
}

// The index itself shows an entry that has only long values. One that has a short value too looks
// complete, so to find that takes a script that reads the documents.
Result<bool> ClusterGaps::has_long_values(const Field& field, const Work& work) const {
  constexpr std::size_t kDocumentsReadPerShard = 50'000;
  const json::value found = TRY(cluster_.search(only_long_values_body(field), work));
  if (member(found, {"hits", "total", "value"}) != 0) return true;
  std::unique_lock lock(mutex_);
  if (const auto known = read_long_value_.find(&field); known != read_long_value_.end()) {
    return known->second;
  }
  lock.unlock();
  const Result<json::value> read =
      cluster_.search(longest_value_body(field, kDocumentsReadPerShard), work);
  // A cluster may forbid scripts. Then the first search is all that can be known.
  if (!read && !read.error().is(kBackEndFailed)) return std::unexpected(read.error());
  const auto longest =
      read ? read_count(member(*read, {"aggregations", "longest", "value"})) : std::nullopt;
  lock.lock();
  return read_long_value_[&field] =
             static_cast<std::size_t>(longest.value_or(0)) > field.longest_in_subfield;
}

Result<IndexedDocuments> copy_for(const Index& index, const Search& search, const ClusterGap& gap,
                                  const Work& work) {
  const Filter& filter = search.filter;
  std::vector<const Field*> fields = search.facets;
  add_leaves(search.selection, fields);
  for (const SortKey& key : search.sort) fields.push_back(key.field);
  for (const Filter* leaf : filter.leaves()) fields.push_back(leaf->field);
  // The cluster applies the conditions that it can, except those that an aggregation ignores.
  const auto must_wait = [&](const Filter* leaf) {
    return gap.leaves.contains(leaf) ||
           (!search.facets_filter_themselves && std::ranges::contains(search.facets, leaf->field));
  };
  Filter wider;
  for (const Filter& part :
       filter.form == Filter::Form::all ? std::span(filter.children) : std::span(&filter, 1)) {
    if (std::ranges::none_of(part.leaves(), must_wait)) wider.children.push_back(part);
  }
  return IndexedDocuments::copy(index, wider, std::move(fields), gap.why, work);
}

bool cluster_knows_values(const ValueCheck& check) {
  return check.field->agreement != IndexAgreement::different &&
         check.field->type != "constant_keyword" &&
         std::ranges::none_of(check.values,
                              std::bind_front(may_be_left_out, std::cref(*check.field)));
}

}  // namespace labport::catalogue
