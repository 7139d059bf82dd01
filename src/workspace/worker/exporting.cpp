// The requests of workspace/export/requests.h.
#include <cmath>

#include "base/text.h"
#include "workspace/reasons.h"
#include "workspace/sql/worker_channel.h"
#include "workspace/worker/handlers.h"
#include "workspace/worker/readable_rows.h"

namespace labport::workspace {
namespace {

ColumnType type_in_workbook(std::string_view type) {
  switch (family_of(type)) {
    case TypeFamily::boolean:
      return ColumnType::boolean;
    case TypeFamily::small_integer:
    case TypeFamily::big_integer:
      return ColumnType::integer;
    case TypeFamily::exact:
      return type.starts_with("DECIMAL") && !type.ends_with(",0)") ? ColumnType::real
                                                                   : ColumnType::integer;
    case TypeFamily::real:
      return ColumnType::real;
    case TypeFamily::json:
    case TypeFamily::nested:
      return ColumnType::json;
    case TypeFamily::text:
      break;
  }
  if (type == "DATE") return ColumnType::date;
  if (type == "TIMESTAMP WITH TIME ZONE") return ColumnType::instant;
  return type.starts_with("TIMESTAMP") ? ColumnType::timestamp : ColumnType::text;
}

// Such as c3, as BoundQuery::source calls it.
std::optional<std::string> numbered_column(const BoundQuery& plan, std::string_view name) {
  const std::vector<std::string> names = names_of(plan.columns);
  const auto found = std::ranges::find(names, name, to_lower);
  if (found == names.end()) return std::nullopt;
  return fmt::format("c{}", found - names.begin());
}

}  // namespace

Result<WrittenTable> handle(Engine& engine, const WriteWorkbook& request) {
  BoundQuery plan = TRY(engine.plan(request.query));
  db::Rows rows = TRY(readable_rows(engine, plan));
  tables::TableToExport table{.caveats = request.caveats, .steps = request.steps};
  for (const auto& [name, type] : plan.columns) {
    table.columns.push_back({.name = name, .type = type_in_workbook(type)});
  }
  table.next_row = [&]() -> Result<std::optional<std::span<const Cell>>> {
    return TRY(rows.next()) ? std::optional(rows.row()) : std::nullopt;
  };
  const fs::path draft = fs::path(request.scratch_directory) / "workbook";
  std::error_code shown_by_next_write;
  fs::create_directory(request.scratch_directory, shown_by_next_write);
  const tables::ExportedWorkbook written = TRY(export_workbook(table, draft));
  if (std::rename(draft.c_str(), request.output.path.c_str()) != 0) {
    return fail_errno("write the workbook");
  }
  return WrittenTable{.columns = std::move(plan.columns),
                      .row_count = written.row_count,
                      .caveats = written.caveats.all()};
}

Result<TableIdentity> handle(Engine& engine, const IdentifyTable& request) {
  BoundQuery plan = TRY(engine.plan(request.query));
  const std::vector<TypeFamily> families = families_of(plan.columns);
  Fingerprinter fingerprinter(names_of(plan.columns));
  db::Rows rows = TRY(readable_rows(engine, plan));
  while (TRY(rows.next())) {
    for (std::size_t i = 0; const Cell& cell : rows.row()) {
      const auto* text = std::get_if<std::string_view>(&cell);
      if (text != nullptr && families[i] == TypeFamily::nested) {
        fingerprinter.add_nested(i, TRY(parse_engine_json(*text)));
      } else {
        fingerprinter.add_cell(i, cell);
      }
      ++i;
    }
    fingerprinter.end_row();
  }
  return TableIdentity{.columns = std::move(plan.columns), .fingerprint = fingerprinter.finish()};
}

Result<NamedSpectra> handle(Engine& engine, const ListSpectra& request) {
  constexpr std::size_t kMostSpectra = 2'000'000;
  const BoundQuery plan = TRY(engine.plan(request.query));
  const auto file = numbered_column(plan, "file");
  const auto position = numbered_column(plan, "position");
  const auto key = position ? position : numbered_column(plan, "id");
  if (!file || !key) {
    return fail(
        kCannotExport,
        "MGF needs rows that name spectra, by `file` and by `position` or `id`, as those of "
        "load_runs' spectra and of load_peaks do. The columns are: {}.",
        shorten(join(names_of(plan.columns), ", "), 1000));
  }
  const auto intensity = numbered_column(plan, "intensity");
  const bool has_peaks = intensity && numbered_column(plan, "mz");
  db::Rows rows = TRY(engine.database().query(
      fmt::format("SELECT {}::VARCHAR, {}::VARCHAR, count(*), sum(TRY_CAST({} AS DOUBLE)) FROM {} "
                  "GROUP BY 1, 2 ORDER BY 1",
                  *file, *key, intensity.value_or("0"), plan.source)));
  NamedSpectra named{.columns = plan.columns, .by_id = !position};
  for (std::size_t count = 1; TRY(rows.next()); ++count) {
    const std::span<const Cell> row = rows.row();
    const auto* name = std::get_if<std::string_view>(row.data());
    const auto* spectrum = std::get_if<std::string_view>(&row[1]);
    if (name == nullptr || spectrum == nullptr) {
      return fail(kCannotExport, "A row names no spectrum: its `file` or its `{}` is NULL.",
                  position ? "position" : "id");
    }
    if (count > kMostSpectra) {
      return fail(kCannotExport, "The rows name more than {} spectra.", kMostSpectra);
    }
    if (named.runs.empty() || named.runs.back().file != *name) {
      named.runs.push_back({.file = std::string(*name)});
    }
    SpectraOfRun& run = named.runs.back();
    run.keys.emplace_back(*spectrum);
    if (!has_peaks) continue;
    const auto* sum = std::get_if<double>(&row[3]);
    run.peak_counts.push_back(std::get<std::int64_t>(row[2]));
    run.intensity_sums.push_back(sum != nullptr && std::isfinite(*sum) ? *sum : 0);
  }
  return named;
}

}  // namespace labport::workspace
