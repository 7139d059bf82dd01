#include "tables/json_records.h"

#include <algorithm>
#include <boost/json/parser.hpp>

#include "base/json.h"
#include "base/text.h"
#include "tables/reasons.h"
#include "tables/text_file.h"

namespace labport::tables {
namespace {

// Parses the value at `offset`, and moves past it and the white space after it.
Result<json::value> next_value(std::string_view text, std::size_t& offset) {
  json::parse_options options;
  options.max_depth = kDefaultJsonDepth;
  options.numbers = json::number_precision::precise;
  options.allow_infinity_and_nan = true;  // Python writes them.
  json::parser parser({}, options);
  boost::system::error_code error;
  offset += parser.write_some(text.substr(offset), error);
  if (error) {
    return fail(kBadTable, "Line {} is not valid JSON: {}.",
                1 + std::ranges::count(text.substr(0, offset), '\n'), error.message());
  }
  return parser.release();
}

// The one list of objects in a document such as {"count": 2, "samples": [{…}, {…}]}.
const json::key_value_pair* only_list(const json::value& document) {
  if (!document.is_object()) return nullptr;
  const auto is_list = [](const json::key_value_pair& member) {
    const json::array* list = member.value().if_array();
    return list != nullptr && !list->empty() && list->front().is_object();
  };
  const json::object& members = document.get_object();
  return std::ranges::count_if(members, is_list) == 1 ? std::ranges::find_if(members, is_list)
                                                      : nullptr;
}

}  // namespace

Result<void> read_json_records(const SourceFile& file, const Options& options, Caveats& caveats,
                               const std::function<Result<void>(const json::value&)>& visit) {
  const std::string text = TRY(read_whole_text(file, options));
  const bool one_a_line = ending_of(file.name()) != ".json";
  for (std::size_t offset = 0; !trim(std::string_view(text).substr(offset)).empty();) {
    const bool first = offset == 0;
    const json::value value = TRY(next_value(text, offset));
    const json::array* list = value.if_array();
    const bool whole_file = first && offset == text.size() && !one_a_line;
    if (const json::key_value_pair* member = whole_file ? only_list(value) : nullptr) {
      list = &member->value().get_array();
      caveats.warn(fmt::format("The rows are the list under {}. Keys beside it were not loaded.",
                               quote(member->key())));
    } else if (whole_file && value.is_object() &&
               std::ranges::all_of(
                   value.get_object(), &json::value::is_structured,
                   [](const auto& one) -> const json::value& { return one.value(); })) {
      caveats.warn(
          "The whole file was read as one row. If its keys are columns or ids, save it as a list "
          "of records, as pandas does with orient=\"records\".");
    }
    for (const json::value& record : list != nullptr ? std::span(*list) : std::span(&value, 1)) {
      TRY(visit(record));
    }
  }
  return {};
}

}  // namespace labport::tables
