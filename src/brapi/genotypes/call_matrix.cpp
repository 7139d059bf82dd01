#include "brapi/genotypes/call_matrix.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <set>

#include "base/key_hash.h"
#include "base/text.h"
#include "brapi/reasons.h"
#include "brapi/row_fields.h"

namespace labport::brapi {
namespace {

// Ten times the highest cap on listed calls, so only a matrix that is mostly empty comes near it.
constexpr std::size_t kCellsAlwaysAllowed = 5'000'000;
// For the distinct calls, each with an allowance for its place in the tables that index it.
constexpr std::size_t kMostSpellingBytes = std::size_t{256} << 20U;
constexpr std::size_t kBytesBesideASpelling = 200;

template <class Value>
using ByText = boost::unordered_flat_map<std::string, Value, KeyHash, std::equal_to<>>;

std::string id_or_name(const json::object& row, std::string_view id, std::string_view name) {
  return unless_blank(text_at(row, id)).value_or(text_at(row, name));
}

bool lacks_a_call(const VariantRow& variant) {
  return std::ranges::contains(variant.calls, kNoCall);
}

class CallMatrixBuilder {
 public:
  CallMatrixBuilder(const Dialect& dialect, std::size_t max_calls, std::size_t max_variants)
      : dialect_(dialect),
        max_cells_(std::max(max_calls, kCellsAlwaysAllowed)),
        max_variants_(max_variants) {}

  Result<void> add_call(const json::object& call) {
    const std::string call_set = id_or_name(call, "callSetDbId", "callSetName");
    const std::string variant = id_or_name(call, "variantDbId", "variantName");
    if (trim(call_set).empty() || trim(variant).empty()) {
      ++nameless_;
      return {};
    }
    VariantRow* row = row_of(variant);
    if (row == nullptr) return {};
    const std::size_t column = column_of(call_set);
    if (std::string& name = matrix_.call_sets[column].name; name.empty())
      name = text_at(call, "callSetName");
    if (row->calls.size() <= column) row->calls.resize(column + 1);
    put(row->calls[column], text_of_call(call));
    return check_size();
  }

  Result<void> add_variant(const VariantCalls& calls) {
    if (!calls.same_call_sets) {
      variant_columns_.clear();
      for (const std::string& id : calls.call_sets) variant_columns_.push_back(column_of(id));
    }
    VariantRow* row = row_of(calls.variant);
    if (row == nullptr) return {};
    row->calls.resize(matrix_.call_sets.size());
    for (std::size_t i = 0; i < calls.calls.size(); ++i)
      put(row->calls[variant_columns_[i]], calls.calls[i]);
    return check_size();
  }

  CallMatrix finish(const FetchedCalls& found) && {
    for (VariantRow& variant : matrix_.variants) {
      variant.calls.resize(matrix_.call_sets.size());
      variant.calls.shrink_to_fit();
    }
    matrix_.format = found.format;
    matrix_.from_allele_matrix = found.from_matrix;
    Caveats& caveats = matrix_.caveats;
    if (matrix_.capped) {
      caveats.add_missing_rows(
          fmt::format("Only the first {} variants were kept. Raise maxColumns and "
                      "BRAPI_GENOTYPE_MATRIX_MAX_COLUMNS for more, or pass filename.",
                      max_variants_));
    }
    matrix_.capped = matrix_.capped || found.capped;
    if (nameless_ > 0) {
      caveats.add_missing_rows(
          fmt::format("{} calls name no call set or no variant, and were left out.", nameless_));
    }
    if (conflicts_ > 0) {
      caveats.add_missing_rows(fmt::format(
          "{} calls contradict an earlier one for their cell, which was kept.", conflicts_));
    }
    if (repeats_ > 0 && std::ranges::any_of(matrix_.variants, lacks_a_call)) {
      caveats.add_missing_rows(fmt::format(
          "{} calls came twice, perhaps in place of others that never came.", repeats_));
    }
    caveats.append(found.caveats);
    if (found.rows == 0 && !found.caveats.incomplete())
      caveats.warn("The server has no calls for that variant set and those germplasm.");
    return std::move(matrix_);
  }

 private:
  // Null for a variant past the cap.
  VariantRow* row_of(std::string_view id) {
    if (const auto known = rows_.find(id); known != rows_.end())
      return &matrix_.variants[known->second];
    if (rows_.size() == max_variants_) {
      matrix_.capped = true;
      return nullptr;
    }
    rows_.emplace(id, rows_.size());
    return &matrix_.variants.emplace_back(std::string(id));
  }

  std::size_t column_of(const std::string& id) {
    const auto [column, is_new] = columns_.try_emplace(id, columns_.size());
    if (is_new) matrix_.call_sets.push_back({.id = id});
    return column->second;
  }

  CallCode code_of(std::string_view call) {
    if (const auto known = codes_.find(call); known != codes_.end()) return known->second;
    const auto code = static_cast<CallCode>(matrix_.spellings.size());
    codes_.emplace(call, code);
    matrix_.spellings.push_back(standard_spelling(call, dialect_));
    spelling_bytes_ += (2 * call.size()) + kBytesBesideASpelling;
    return code;
  }

  void put(CallCode& cell, std::string_view call) {
    const CallCode code = code_of(call);
    if (cell == kNoCall) {
      cell = code;
    } else {
      ++(matrix_.spellings[cell] == matrix_.spellings[code] ? repeats_ : conflicts_);
    }
  }

  [[nodiscard]] Result<void> check_size() const {
    if (spelling_bytes_ > kMostSpellingBytes)
      return fail(kMatrixTooLarge, "The calls have over {} different values.", codes_.size() - 1);
    if (rows_.size() * columns_.size() <= max_cells_) return {};
    return fail(kMatrixTooLarge,
                "The calls are of {} call sets and {} variants, which make more than {} cells.",
                columns_.size(), rows_.size(), max_cells_);
  }

  const Dialect& dialect_;
  const std::size_t max_cells_;
  const std::size_t max_variants_;
  CallMatrix matrix_;
  ByText<std::size_t> rows_;
  ByText<std::size_t> columns_;
  ByText<CallCode> codes_;  // By the text that the server sent.
  std::size_t spelling_bytes_ = 0;
  std::vector<std::size_t> variant_columns_;  // Of the call sets of the last VariantCalls.
  std::int64_t nameless_ = 0;
  std::int64_t repeats_ = 0;
  std::int64_t conflicts_ = 0;
};

template <class Item>
void keep_marked(std::vector<Item>& items, const std::vector<bool>& marks) {
  std::vector<Item> kept;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (marks[i]) kept.push_back(std::move(items[i]));
  }
  items = std::move(kept);
}

}  // namespace

Result<CallMatrix> fetch_call_matrix(const Connection& connection, const CallQuery& query,
                                     std::size_t max_variants, const Work& work) {
  CallMatrixBuilder builder(connection.dialect(), query.max_calls, max_variants);
  const CallTakers takers{.call = std::bind_front(&CallMatrixBuilder::add_call, &builder),
                          .variant = std::bind_front(&CallMatrixBuilder::add_variant, &builder)};
  const FetchedCalls found = TRY(find_calls(connection, query, takers, work));
  return std::move(builder).finish(found);
}

void remove_other_germplasm(CallMatrix& matrix, const std::vector<std::string>& germplasm) {
  if (germplasm.empty()) return;
  const std::set<std::string_view> wanted(germplasm.begin(), germplasm.end());
  std::vector<bool> is_kept;
  is_kept.reserve(matrix.call_sets.size());
  for (const CallSet& call_set : matrix.call_sets)
    is_kept.push_back(call_set.germplasm.empty() || wanted.contains(call_set.germplasm));
  const auto others = std::ranges::count(is_kept, false);
  if (others == 0) return;
  matrix.caveats.warn(fmt::format(
      "The server also sent {} call sets of other germplasm, which were left out.", others));
  keep_marked(matrix.call_sets, is_kept);
  for (VariantRow& variant : matrix.variants) keep_marked(variant.calls, is_kept);
  if (matrix.call_sets.empty()) matrix.variants.clear();
}

void remove_partly_fetched(CallMatrix& matrix) {
  if (!matrix.caveats.incomplete()) return;
  const std::size_t height = matrix.variants.size();
  const std::size_t width = matrix.call_sets.size();
  std::vector<bool> is_whole_column(width, true);
  std::size_t whole_rows = 0;
  for (const VariantRow& variant : matrix.variants) {
    if (!lacks_a_call(variant)) {
      ++whole_rows;
      continue;
    }
    for (std::size_t column = 0; column < width; ++column) {
      if (variant.calls[column] == kNoCall) is_whole_column[column] = false;
    }
  }
  if (whole_rows == height) return;
  const auto whole_columns = static_cast<std::size_t>(std::ranges::count(is_whole_column, true));
  const auto report = [&](std::size_t count, std::string_view what, std::string_view first) {
    matrix.caveats.add_missing_rows(
        fmt::format("{} {}, such as {}, were left out, since only some of their calls came.", count,
                    what, quote(first)));
  };
  if (whole_rows * width >= whole_columns * height) {
    report(height - whole_rows, "variants",
           std::ranges::find_if(matrix.variants, lacks_a_call)->id);
    std::erase_if(matrix.variants, lacks_a_call);
    return;
  }
  const auto first = std::ranges::find(is_whole_column, false) - is_whole_column.begin();
  report(width - whole_columns, "call sets", matrix.call_sets[static_cast<std::size_t>(first)].id);
  keep_marked(matrix.call_sets, is_whole_column);
  for (VariantRow& variant : matrix.variants) keep_marked(variant.calls, is_whole_column);
}

}  // namespace labport::brapi
