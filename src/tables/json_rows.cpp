// A JSON array of objects, or one object after another. Columns are the union of their keys.
#include <algorithm>
#include <boost/json/parser.hpp>
#include <map>
#include <memory>

#include "base/json.h"
#include "base/text.h"
#include "tables/grid.h"
#include "tables/reasons.h"

namespace labport::tables {
namespace {

class Records {
 public:
  explicit Records(const Options& options) : options_(options) {}

  Result<void> add(const json::value& record) {
    ++count_;
    if (!record.is_object()) {
      return fail(kBadTable, "Record {} is {}, not an object.", count_, quote(to_text(record)));
    }
    rows_->begin_row();
    for (const auto& [key, value] : record.get_object()) {
      const auto [entry, is_new] = columns_.try_emplace(key, keys_.size());
      if (is_new) keys_.emplace_back(key);
      TRY(check_width(keys_.size(), options_));
      put(entry->second, value);
    }
    return {};
  }

  Grid finish() && {
    return {.scan = [rows = rows_](const RowVisitor& visit) { return rows->scan(visit); },
            .keys = std::move(keys_)};
  }

 private:
  void put(std::size_t column, const json::value& value) {
    if (value.is_string()) {
      rows_->put(column, value.get_string(), Origin::string);
    } else if (value.is_double()) {
      rows_->put(column, fmt::to_string(value.get_double()), Origin::number);
    } else if (!value.is_null()) {
      rows_->put(column, to_text(value), value.is_structured() ? Origin::json : Origin::typed);
    }
  }

  const Options& options_;
  std::shared_ptr<StoredRows> rows_ = std::make_shared<StoredRows>();
  std::map<std::string, std::size_t> columns_;
  std::vector<std::string> keys_;
  std::size_t count_ = 0;
};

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

Result<Grid> split_json(const SourceFile& file, const Options& options, Report& report) {
  std::string text;
  TRY(read_as_text(file, options, [&](std::string_view piece) -> Result<void> {
    text += piece;
    return {};
  }));
  const bool one_a_line = !to_lower(file.name()).ends_with(".json");
  Records records(options);
  for (std::size_t offset = 0; !trim(std::string_view(text).substr(offset)).empty();) {
    const bool first = offset == 0;
    const json::value value = TRY(next_value(text, offset));
    const json::array* list = value.if_array();
    const bool whole_file = first && offset == text.size() && !one_a_line;
    if (const json::key_value_pair* member = whole_file ? only_list(value) : nullptr) {
      list = &member->value().get_array();
      report.warnings.push_back(fmt::format(
          "The rows are the list under {}. Keys beside it were not loaded.", quote(member->key())));
    }
    for (const json::value& record : list != nullptr ? std::span(*list) : std::span(&value, 1)) {
      TRY(records.add(record));
    }
  }
  return std::move(records).finish();
}

}  // namespace labport::tables
