#include "tools/brapi/result_budget.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/text.h"
#include "brapi/row_fields.h"
#include "tools/brapi/common.h"
#include "tools/brapi/json_trimming.h"
#include "tools/brapi/result_table.h"

namespace labport::tools::breeding {
namespace {

constexpr std::size_t kOtherKeysBytes = 6000;  // Counts, filters, notices and the like.
constexpr std::size_t kOverflowKeyBytes = 1800;
constexpr std::size_t kLeastBytesToTrimTo = 2000;

// The parts that a handler has sized itself, and that other keys count or refer to.
constexpr std::string_view kSizedParts =
    "/dataframe /nodesDataframe /edgesDataframe /warnings /notes /result/warnings /results /nodes "
    "/edges /distributions /result/data";
// The text of files. A part of one would pass for the whole, so all are kept or none.
constexpr std::string_view kFileTexts = "vcf ped map";

struct Overflow {
  std::string notice;
  workspace::Handle dataframe;
};

std::size_t text_bytes(const json::value& value) { return to_text(value).size(); }

// Removes the file texts from `result`, and gives each of their lines.
std::vector<TrimmedValue> take_file_texts(json::object& result) {
  std::vector<TrimmedValue> lines;
  for (const std::string_view key : words_of(kFileTexts)) {
    std::string_view text = string_at(result, key).value_or("");
    if (text.ends_with('\n')) text.remove_suffix(1);
    for (std::size_t index = 0; const auto line : std::views::split(text, '\n'))
      lines.emplace_back(fmt::format("/{}", key), std::to_string(index++),
                         json::string(std::string_view(line)));
    result.erase(key);
  }
  return lines;
}

// Trims `result` to `max_bytes`, leaving whole each of its sized parts that there is room for.
std::vector<TrimmedValue> trim_other_parts(json::value& result, std::size_t max_bytes) {
  std::vector<std::pair<std::string_view, json::value>> set_aside;
  for (const std::string_view pointer : words_of(kSizedParts)) {
    boost::system::error_code absent;
    json::value* part = result.find_pointer(pointer, absent);
    if (part == nullptr) continue;
    const std::size_t bytes = text_bytes(*part) + 2 * pointer.size();
    if (bytes + kLeastBytesToTrimTo > max_bytes) continue;
    max_bytes -= bytes;
    set_aside.emplace_back(pointer, std::exchange(*part, nullptr));
  }
  std::vector<TrimmedValue> trimmed = trim_json(result, max_bytes);
  for (auto& [pointer, part] : set_aside) result.set_at_pointer(pointer, std::move(part));
  return trimmed;
}

// The caveats that `result` shows. Missing rows are always its first warning.
Caveats caveats_shown_in(const json::object& result) {
  Caveats caveats;
  const bool incomplete = member(result, "incomplete") == true;
  for (std::string& text : brapi::texts_at(result, "warnings notes result.warnings")) {
    caveats.add(
        {.severity = incomplete && caveats.empty() ? Severity::missing_rows : Severity::warning,
         .text = std::move(text)});
  }
  return caveats;
}

std::string overflow_notice(const std::vector<TrimmedValue>& trimmed, bool has_file_text) {
  constexpr std::size_t kMostBytesOfNames = 200;
  std::set<std::string> places;
  for (const TrimmedValue& one : trimmed)
    places.insert(one.path.empty() ? '/' + one.key : one.path);
  return fmt::format(
      "To fit the reply, {} values were left out or shortened in: {}. This dataframe has them in "
      "order of `position`, a long one over several rows.{}",
      trimmed.size(),
      shorten(join(std::vector(places.begin(), places.end()), ", "), kMostBytesOfNames),
      has_file_text ? " Pass maxCalls to have the file's text inline, whatever its size." : "");
}

// `text` in pieces that a query can return within the budget. No character is split.
std::vector<std::string_view> pieces_of(std::string_view text) {
  constexpr std::size_t kPieceBytes = 5000;
  std::vector<std::string_view> pieces;
  while (pieces.empty() || !text.empty()) {
    std::size_t end = std::min(text.size(), kPieceBytes);
    while (end < text.size() && (static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80U) ++end;
    pieces.push_back(text.substr(0, end));
    text.remove_prefix(end);
  }
  return pieces;
}

Result<workspace::Handle> store_trimmed(BrapiTools& tools, Call& call, const std::string& alias,
                                        const std::vector<TrimmedValue>& trimmed,
                                        const Caveats& caveats) {
  ResultTable table(tools, *TRY(connection_for(tools, alias, call)), call);
  RowSink& sink = *TRY(table.begin());
  sink.set_columns({{.name = "position", .type = ColumnType::integer},
                    {.name = "path"},
                    {.name = "name"},
                    {.name = "value"}});
  for (std::int64_t position = 0; const auto& [path, key, value] : trimmed) {
    TRY(call.work().check());
    const std::string text = scalar_text(value);
    for (const std::string_view piece : pieces_of(text))
      TRY(sink.add_row(std::array<Cell, 4>{position++, path, key, piece}));
  }
  workspace::Handle handle = TRY(table.finish(caveats));
  handle.caveats.fields.warnings.reset();  // The result has them already, and no room for a copy.
  return handle;
}

Result<void> cut_to_budget(BrapiTools& tools, runtime::Call& call, std::size_t budget,
                           runtime::ToolOutput& output) {
  json::value result = std::move(output.structured).value_or(json::object());
  const std::string alias = brapi::text_at(result.get_object(), "alias");
  const Caveats caveats = caveats_shown_in(result.get_object());
  std::vector<TrimmedValue> trimmed = take_file_texts(result.get_object());
  const bool has_file_text = !trimmed.empty();
  trimmed.append_range(trim_other_parts(result, budget - kOverflowKeyBytes) |
                       std::views::as_rvalue);
  result.get_object()["overflow"] =
      to_json(Overflow{.notice = overflow_notice(trimmed, has_file_text),
                       .dataframe = TRY(store_trimmed(tools, call, alias, trimmed, caveats))});
  output.content.blocks.front().at("text") = to_text(result);
  output.structured = std::move(result.get_object());
  return {};
}

}  // namespace

std::optional<std::size_t> brapi_result_budget(const BrapiTools& tools, const runtime::Call& call) {
  const std::size_t usual = brapi::Limits().inline_bytes;
  const std::size_t raised_by =
      std::max(tools.connections.settings().limits.inline_bytes, usual) - usual;
  return call.result_budget().transform([&](std::size_t budget) { return budget + raised_by; });
}

std::size_t bytes_for_rows(std::size_t budget, const Caveats& caveats, std::size_t handle_bytes) {
  const std::size_t taken =
      text_bytes(to_json(caveats.warnings())) + handle_bytes + kDistributionBytes + kOtherKeysBytes;
  return budget - std::min(budget, taken);
}

void drop_rows_over_budget(std::vector<json::value>& rows, std::optional<std::size_t> budget,
                           const Caveats& caveats, const workspace::Handle& handle) {
  if (!budget) return;
  const std::size_t room = bytes_for_rows(*budget, caveats, text_bytes(to_json(handle)));
  std::size_t bytes = 0;
  const auto is_over = [&](const json::value& row) {
    return (bytes += text_bytes(row) + 1) > room;
  };
  rows.erase(std::ranges::find_if(rows, is_over), rows.end());
}

runtime::Tool within_budget(BrapiTools& tools, runtime::Tool tool, AsksForMore asks_for_more) {
  tool.output_schema = [own_schema = std::move(tool.output_schema)] {
    json::object schema = own_schema();
    schema.at("properties").as_object()["overflow"] = {
        {"type", "object"}, {"description", "What did not fit: a notice and a dataframe."}};
    return schema;
  };
  tool.bind = [&tools, asks_for_more = std::move(asks_for_more), bind = std::move(tool.bind)](
                  const json::value& arguments) -> Result<runtime::Invocation> {
    runtime::Invocation invocation = TRY(bind(arguments));
    if (asks_for_more && asks_for_more(invocation.arguments())) return invocation;
    invocation.run = [&tools, run = std::move(invocation.run)](
                         runtime::Call& call) -> Result<runtime::ToolOutput> {
      runtime::ToolOutput output = TRY(run(call));
      const std::optional<std::size_t> budget = brapi_result_budget(tools, call);
      // The first block is the structured result as text.
      if (budget && output.content.blocks.front().at("text").as_string().size() > *budget)
        TRY(cut_to_budget(tools, call, *budget, output));
      return output;
    };
    return invocation;
  };
  return tool;
}

}  // namespace labport::tools::breeding
