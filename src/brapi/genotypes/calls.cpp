#include "brapi/genotypes/calls.h"

#include "brapi/fields.h"
#include "brapi/reasons.h"
#include "brapi/scope.h"

namespace labport::brapi {
namespace {

constexpr std::size_t kCallsToAPage = 10'000;

}  // namespace

CallFormat call_format_in(const json::value& result) {
  const auto text = [&](std::string_view key) -> Omittable<std::string> {
    const json::value& value = member(result, {key});
    if (!value.is_string()) return {};
    return text_of(value);
  };
  CallFormat format{.unknownString = text("unknownString"),
                    .sepPhased = text("sepPhased"),
                    .sepUnphased = text("sepUnphased")};
  if (const bool* expands = member(result, {"expandHomozygotes"}).if_bool())
    format.expandHomozygotes = *expands;
  return format;
}

Result<FoundCalls> find_calls(const Connection& connection, const CallSearch& wanted,
                              const TakeRow& take, const Work& work) {
  Search search = search_for("calls", wanted.filters);
  if (search.filters.empty())
    return fail(kNoFilters, "No filter was given, and a server may hold millions of calls.");
  search.max_rows = wanted.max_calls;
  search.page_size = std::min(kCallsToAPage, wanted.max_calls + 1);
  search.cap_setting = "maxCalls and BRAPI_GENOTYPE_CALLS_MAX_PULL";
  Caveats caveats;
  if (!TRY(scope_calls(connection, search, caveats, work))) {
    caveats.warn("No call set belongs to those germplasm.");
    return FoundCalls{{{.caveats = caveats}, wanted.filters}};
  }
  bool begun = false;
  const TakeRow taking = [&](const json::object& call) {
    begun = true;
    return take(call);
  };
  const auto read = [&](bool from_matrix) -> Result<FoundCalls> {
    if (from_matrix) return read_allele_matrix(connection, search, taking, work);
    CallFormat format;
    search.on_first_page = [&](Page& page) { format = call_format_in(page.reply.result()); };
    Found found = TRY(find(connection, search, taking, work));
    return FoundCalls{std::move(found), format};
  };
  const bool has_matrix = connection.can_list("allelematrix");
  const bool has_calls = connection.can_list("calls");
  const bool from_matrix = has_matrix && (wanted.prefer_matrix || !has_calls);
  Result<FoundCalls> found = read(from_matrix);
  if (!found && !begun && has_matrix && has_calls && status_of(found.error()) != 0) {
    caveats.warn("The calls came by another route. " + found.error().message);
    found = read(!from_matrix);
  }
  if (found) found->caveats.add(caveats);
  return found;
}

}  // namespace labport::brapi
