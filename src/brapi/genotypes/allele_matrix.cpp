#include "brapi/genotypes/allele_matrix.h"

#include <algorithm>
#include <atomic>
#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>
#include <ranges>

#include "base/text.h"
#include "brapi/genotypes/matrix_block.h"
#include "brapi/query/request_plan.h"
#include "brapi/reasons.h"
#include "brapi/row_fields.h"

namespace labport::brapi {
namespace {

constexpr std::size_t kCallSetsToAPage = 1000;
constexpr std::size_t kMostCallSets = 1'000'000;
constexpr std::size_t kMostVariantsToAPage = 5000;
constexpr std::size_t kCallsToARequest = 200'000;
constexpr std::size_t kCallsToAVariantPage = 2'000'000;  // Over all its pages of call sets.

// Follows each call in a row of a page of variants. One text is much cheaper than a JSON list.
constexpr char kEndOfCall = '\0';

// One dimension of a block, in the form that the pager reads.
ListPage as_list_page(json::array rows, const MatrixAxis& axis) {
  json::object envelope{{"metadata", {{"pagination", axis.pagination}}}};
  envelope["result"].emplace_object()["data"] = std::move(rows);
  return {.reply = {.status = 200, .envelope = std::move(envelope)}};
}

// A GET has one listing for each value of a filter. If the server ignores that filter, this keeps
// the listings from repeating each other.
void keep_rows_of_listing(std::vector<json::value*>& rows, const ListRequest& listing,
                          std::string_view key) {
  const std::string wanted = text_at(listing.parameters, key);
  if (wanted.empty()) return;
  std::erase_if(rows,
                [&](const json::value* row) { return text_at(row->get_object(), key) != wanted; });
}

// The filters that concern one dimension.
Filters filters_named(const Filters& filters, std::string_view keys) {
  Filters named = filters;
  std::erase_if(named, [&](const Filter& filter) { return !has_word(keys, filter.key); });
  return named;
}

// What the listings of one query share.
struct MatrixRead {
  const Connection& connection;
  const RowQuery& query;
  const bool refuse_more;
  const TakeVariantCalls& take;
  const Work& work;
  RowFilterCheck call_set_check;
  RowFilterCheck variant_check;
  FetchedCalls found;
};

// Reads the matrix of one listing.
class MatrixWalk {
 public:
  MatrixWalk(MatrixRead& read, const ListRequest& listing) : read_(read), listing_(listing) {}

  Result<void> run() {
    TRY(list_call_sets());
    if (call_sets_.empty()) return {};
    FetchedCalls& found = read_.found;
    const double stated = static_cast<double>(stated_variants_) * static_cast<double>(width());
    const std::size_t room = read_.query.max_rows - static_cast<std::size_t>(found.rows);
    if (read_.refuse_more && stated > static_cast<double>(room))
      return too_many_calls(static_cast<double>(found.rows) + stated, read_.query.max_rows);
    found.total += static_cast<std::int64_t>(std::min(stated, kMaxSafeInteger / 1000.0));
    // Whole variants are kept, unless not even one fits the cap.
    if (found.rows == 0 && room < width()) {
      call_sets_.resize(room);
      found.capped = true;
    }
    return list_variants(room / width());
  }

 private:
  static constexpr std::size_t kNotWanted = std::numeric_limits<std::size_t>::max();

  [[nodiscard]] std::size_t width() const { return call_sets_.size(); }

  Result<MatrixBlock> fetch_block(const PageRequest& variants, const PageRequest& call_sets,
                                  const Work& work) const {
    return fetch_matrix_block(*read_.connection.endpoint, listing_, variants, call_sets, work);
  }

  template <class Fetch>
  Result<PagerResult> walk(Fetch fetch, const PagerOptions& options, const Work& work) {
    const PageSource source{
        .fetch = [&](const ListRequest& /*listing*/, const PageRequest& page,
                     const Work& its_work) { return (this->*fetch)(page, its_work); },
        .concurrency = read_.connection.limits().concurrency};
    return fetch_all_pages(source, {&listing_, 1}, options, work);
  }

  Result<ListPage> fetch_call_set_page(const PageRequest& page, const Work& work) {
    const MatrixBlock block = TRY(fetch_block({.size = 1, .kind = page.kind}, page, work));
    // The first page is fetched before any other, so no other thread runs yet.
    if (page.number == 0) {
      read_.found.format = call_format_in(block.reply.result());
      stated_variants_ = count_of(member(block.variants.pagination, "totalCount")).value_or(0);
      call_set_page_size_ =
          std::clamp<std::size_t>(block.call_sets.ids.size(), 1, kCallSetsToAPage);
      if (block.fits(false) != block.fits(true)) transposed_ = block.fits(true);
    }
    json::array rows;
    for (const std::string& id : block.call_sets.ids)
      rows.emplace_back(json::object{{"callSetDbId", id}});
    return as_list_page(std::move(rows), block.call_sets);
  }

  Result<void> list_call_sets() {
    const auto id_of = [](const json::value& row) { return text_of(member(row, {"callSetDbId"})); };
    const PagerOptions options{.id = "callSetDbId",
                               .page_size = kCallSetsToAPage,
                               .max_rows = kMostCallSets,
                               .cap_advice = "Name some germplasm.",
                               .drop_nonmatching =
                                   [&](std::vector<json::value*>& rows) {
                                     for (const json::value* row : rows)
                                       columns_.emplace(id_of(*row), kNotWanted);
                                     read_.call_set_check.drop_nonmatching(rows);
                                     keep_rows_of_listing(rows, listing_, "callSetDbId");
                                   },
                               .take = [&](json::value& row) -> Result<void> {
                                 std::size_t& column = columns_[id_of(row)];
                                 if (column != kNotWanted) return {};
                                 column = width();
                                 call_sets_.push_back(id_of(row));
                                 return {};
                               }};
    const PagerResult listed =
        TRY(walk(&MatrixWalk::fetch_call_set_page, options, read_.work.silent()));
    has_every_call_set_ = !listed.caveats.incomplete();
    read_.found.caveats.append(listed.caveats, "The call sets");
    return {};
  }

  bool is_transposed(const MatrixBlock& block) {
    if (block.fits(false) != block.fits(true)) return block.fits(true);
    if (!transposed_ && block.variants.ids.size() > 1) layout_was_assumed_ = true;
    return transposed_.value_or(false);
  }

  // Where a call set's calls are.
  struct ColumnPlace {
    std::span<const json::value> grid;  // Empty until a block has had the call set.
    std::size_t index = 0;
    bool transposed = false;
  };

  // Notes where the wanted call sets are in `block`, and returns how many it is the first to have.
  Result<std::size_t> place_columns(const MatrixBlock& block, std::vector<ColumnPlace>& places) {
    const ColumnPlace first{.grid = block.grid(), .transposed = is_transposed(block)};
    std::size_t placed = 0;
    for (std::size_t index = 0; index < block.call_sets.ids.size(); ++index) {
      const auto column = columns_.find(block.call_sets.ids[index]);
      if (column == columns_.end() && has_every_call_set_)
        return contradiction("changed its call sets from one page of variants to the next");
      if (column == columns_.end() || column->second >= width()) continue;
      ColumnPlace& place = places[column->second];
      if (!place.grid.empty()) continue;
      place = first;
      place.index = index;
      ++placed;
    }
    return placed;
  }

  static std::unexpected<Error> contradiction(std::string_view what) {
    return fail(kBadEnvelope, "The allele matrix {}.", what);
  }

  static std::string calls_of(std::size_t variant, const std::vector<ColumnPlace>& places) {
    std::string calls;
    for (const auto& [grid, index, transposed] : places) {
      const json::value& cell =
          transposed ? as_list(grid[index])[variant] : as_list(grid[variant])[index];
      const json::string* text = cell.if_string();
      if (text != nullptr && !std::string_view(*text).contains(kEndOfCall)) {
        calls += std::string_view(*text);
      } else if (!cell.is_null()) {
        calls += to_text(cell);
      }
      calls += kEndOfCall;
    }
    return calls;
  }

  // Called from several threads at once.
  Result<ListPage> fetch_variant_page(const PageRequest& page, const Work& work) {
    std::deque<MatrixBlock> blocks;
    std::vector<ColumnPlace> places(width());
    PageRequest call_sets{.size = static_cast<std::int64_t>(call_set_page_size_)};
    for (std::size_t placed = 0; placed < width(); ++call_sets.number) {
      const MatrixBlock& block = blocks.emplace_back(TRY(fetch_block(page, call_sets, work)));
      if (blocks.front().variants.ids.empty()) break;
      if (block.call_sets.ids.empty() || blocks.size() > columns_.size())
        return contradiction("has fewer call sets for these variants than for the first");
      if (block.variants.ids != blocks.front().variants.ids)
        return contradiction("changed its variants from one page of call sets to the next");
      placed += TRY(place_columns(block, places));
    }
    const MatrixBlock& first = blocks.front();
    const auto sets = as_list(member(first.reply.result(), {"variantSetDbIds"}));
    json::array rows;
    for (const std::string& id : first.variants.ids) {
      json::object row{{"variantDbId", id}, {"calls", calls_of(rows.size(), places)}};
      if (sets.size() == 1) row["variantSetDbId"] = text_of(sets.front());
      rows.emplace_back(std::move(row));
    }
    return as_list_page(std::move(rows), first.variants);
  }

  Result<void> take_variant(const json::object& row) {
    const bool same_call_sets = !calls_.empty();
    calls_.clear();
    std::string_view text = string_at(row, "calls").value_or("");
    text.remove_suffix(1);
    for (const auto call : std::views::split(text, kEndOfCall)) calls_.emplace_back(call);
    calls_.resize(width());  // An empty text splits into no parts.
    read_.found.rows += std::ssize(calls_);
    return read_.take({.variant = string_at(row, "variantDbId").value_or(""),
                       .variant_set = string_at(row, "variantSetDbId").value_or(""),
                       .call_sets = call_sets_,
                       .same_call_sets = same_call_sets,
                       .calls = calls_});
  }

  Result<void> list_variants(std::size_t max_variants) {
    const std::size_t page_size =
        std::min({kCallsToARequest / call_set_page_size_, kCallsToAVariantPage / columns_.size(),
                  kMostVariantsToAPage});
    const PagerOptions options{
        .id = "variantDbId",
        .page_size = std::max<std::size_t>(page_size, 1),
        .max_rows = max_variants,
        .drop_nonmatching =
            [&](std::vector<json::value*>& rows) {
              read_.variant_check.drop_nonmatching(rows);
              keep_rows_of_listing(rows, listing_, "variantDbId");
            },
        .take = [&](json::value& row) { return take_variant(row.get_object()); }};
    const PagerResult listed = TRY(walk(&MatrixWalk::fetch_variant_page, options, read_.work));
    FetchedCalls& found = read_.found;
    found.capped = found.capped || listed.capped;
    // The pager's cap counts variants, and the user's counts calls.
    std::vector<Caveat> caveats = listed.caveats.all();
    std::erase_if(caveats, [](const Caveat& caveat) { return caveat.kind == "row_cap"; });
    found.caveats.append(Caveats(caveats), "The variants");
    if (layout_was_assumed_) {
      found.caveats.warn(
          "The allele matrix is square, so it could not be verified that its rows are variants, as "
          "the standard has it.");
    }
    return {};
  }

  MatrixRead& read_;
  const ListRequest& listing_;

  // These are set while the call sets are listed, and only read after that.
  std::vector<std::string> call_sets_;                           // The wanted ones.
  boost::unordered_flat_map<std::string, std::size_t> columns_;  // Of each listed one, in those.
  bool has_every_call_set_ = false;
  std::size_t call_set_page_size_ = 1;
  std::int64_t stated_variants_ = 0;
  std::optional<bool> transposed_;

  std::atomic<bool> layout_was_assumed_ = false;
  std::vector<std::string_view> calls_;  // Of the last variant.
};

}  // namespace

Result<FetchedCalls> read_allele_matrix(const Connection& connection, const RowQuery& query,
                                        bool refuse_more, const TakeVariantCalls& take,
                                        const Work& work) {
  EntitySpec entity = entity_named("calls");
  entity.name = "allelematrix";
  Filters filters = query.filters;
  // The matrix has a germplasm filter in the standard, though /calls has none.
  if (Filter* lines = find_filter(filters, "germplasmDbIds"))
    lines->spec = entity_named("callsets").filter(lines->key);
  const RequestPlan plan = TRY(plan_requests(connection, entity, filters)).front();
  MatrixRead read{
      .connection = connection,
      .query = query,
      .refuse_more = refuse_more,
      .take = take,
      .work = work,
      .call_set_check = {filters_named(filters, "callSetDbIds germplasmDbIds"), plan.sent},
      .variant_check = {filters_named(filters, "variantDbIds variantSetDbIds"), plan.sent}};
  FetchedCalls& found = read.found;
  for (const ListRequest& listing : plan.listings) {
    if (!found.capped) TRY(MatrixWalk(read, listing).run());
  }
  if (found.capped) {
    found.caveats.add({.severity = Severity::missing_rows,
                       .kind = "row_cap",
                       .text = fmt::format("Only the first {} calls were kept. {}", found.rows,
                                           query.cap_advice)});
  }
  for (const RowFilterCheck* check : {&read.call_set_check, &read.variant_check}) {
    check->report(found.caveats);
    found.unverified.append_range(check->unverified());
  }
  found.caveats.append(plan.caveats);
  found.applied = plan.applied;
  found.total = found.caveats.incomplete() ? std::max(found.total, found.rows) : found.rows;
  found.from_matrix = true;
  return std::move(found);
}

}  // namespace labport::brapi
