#include "app/replay/table_flags.h"

#include <algorithm>
#include <functional>

#include "base/file_content.h"
#include "base/json.h"
#include "base/reasons.h"
#include "base/text.h"

namespace labport::app {
namespace {

struct RecordedTable {
  const LineageStep* step = nullptr;
  std::string name;  // In lower case.
  std::string file;
  std::string digest;
};

struct GivenTable {
  const TableFlag* flag = nullptr;
  std::optional<std::string> digest;  // Nothing if the file cannot be read.
  const RecordedTable* stands_for = nullptr;
};

Result<std::vector<RecordedTable>> recorded_tables(const Lineage& lineage, const Work& work) {
  std::vector<RecordedTable> tables;
  for (const LineageStep* step : lineage.steps()) {
    if (step->tool != "load_table") continue;
    std::optional<std::string> digest;
    if (!step->inputs.empty() && step->inputs.front().content.value) {
      digest = TRY(step->inputs.front().content.value->digest(work));
    }
    tables.push_back({.step = step,
                      .name = to_lower(step->dataframe),
                      .file = std::string(string_at(step->arguments, "file").value_or("")),
                      .digest = digest.value_or("")});
  }
  return tables;
}

Result<std::vector<GivenTable>> given_tables(std::span<const TableFlag> flags, const Work& work) {
  std::vector<GivenTable> tables;
  for (const TableFlag& flag : flags) {
    GivenTable& table = tables.emplace_back(&flag);
    if (const Result<FileStamp> stamp = FileStamp::of(flag.path)) {
      table.digest = TRY(FileContent(flag.path, *stamp).digest(work));
    }
  }
  return tables;
}

std::unexpected<Error> flag_left_over(const TableFlag& flag,
                                      std::span<const RecordedTable> recorded) {
  std::vector<std::string> tables;
  for (const RecordedTable& table : recorded) {
    tables.push_back(fmt::format("{} from {}", quote(table.step->dataframe), quote(table.file)));
  }
  return fail(kInvalidArguments, "--table {}={} is for no step. The steps load {}.", flag.name,
              flag.path, tables.empty() ? "no table" : shorten(join(tables, ", "), 1000));
}

}  // namespace

Result<TablePaths> match_table_flags(std::span<const TableFlag> flags, const Lineage& lineage,
                                     const Work& work) {
  const std::vector<RecordedTable> recorded = TRY(recorded_tables(lineage, work));
  std::vector<GivenTable> given = TRY(given_tables(flags, work.silent()));

  TablePaths paths;
  const auto match = [&](const std::function<bool(const RecordedTable&, const GivenTable&)>& fits) {
    for (const RecordedTable& table : recorded) {
      const auto found = std::ranges::find_if(given, [&](const GivenTable& one) {
        return (one.stands_for == nullptr || one.stands_for->digest == table.digest) &&
               fits(table, one);
      });
      if (found != given.end() && paths.emplace(table.step, found->flag->path).second) {
        found->stands_for = &table;
      }
    }
  };
  const auto has_its_name = [](const RecordedTable& table, const GivenTable& one) {
    return table.name == to_lower(one.flag->name);
  };
  match([&](const RecordedTable& table, const GivenTable& one) {
    return has_its_name(table, one) && std::ranges::none_of(recorded, [&](const auto& other) {
             return other.name == table.name && other.digest != table.digest;
           });
  });
  match(
      [](const RecordedTable& table, const GivenTable& one) { return one.digest == table.digest; });
  match([](const RecordedTable& table, const GivenTable& one) {
    return ('/' + one.flag->path).ends_with('/' + table.file);
  });
  match(has_its_name);

  const auto left_over = std::ranges::find(given, nullptr, &GivenTable::stands_for);
  if (left_over != given.end()) return flag_left_over(*left_over->flag, recorded);
  return paths;
}

}  // namespace labport::app
