// The table of the points of stored chromatograms.
#include <array>
#include <map>
#include <set>

#include "base/text.h"
#include "mzml/arrays/assumed_format.h"
#include "mzml/batch/run_points.h"

namespace labport::mzml {
namespace {

// What all the points of one chromatogram have in common.
struct ChromatogramColumns {
  std::string_view kind;
  std::string unit;
  OptionalDouble precursor_mz;
  OptionalDouble product_mz;
};

// The short name of its type, or else of what its array measures. Empty if neither is known.
std::string_view chromatogram_kind(const Record& record, const Points& points) {
  struct Kind {
    MsTerm type;
    MsTerm array;
    std::string_view name;
  };
  constexpr auto kOtherKinds = std::to_array<Kind>({
      {MsTerm{1003019}, MsTerm::pressure_array, "pressure"},
      {MsTerm{1003020}, MsTerm::flow_rate_array, "flow"},
      {MsTerm{1002715}, MsTerm::temperature_array, "temperature"},
      {MsTerm{1001474}, MsTerm::none, "crm"},
      {MsTerm{1000810}, MsTerm::none, "ion_current"},
      {MsTerm{1000811}, MsTerm::none, "radiation"},
  });
  if (const auto type = chromatogram_type(record.node)) return *type;
  for (const auto& [type, array, name] : kOtherKinds) {
    if (!find_term(record.node, type).empty() ||
        (array != MsTerm::none && term_of(points.intensity_term) == array)) {
      return name;
    }
  }
  return {};
}

// Of a <precursor> or <product>. OpenMS gives a TIC both, with an m/z of 0.
OptionalDouble transition_mz(const Record& record, Node side) {
  const OptionalDouble target =
      read_isolation_window(record, side.child("isolationWindow")).target_mz;
  if (target && *target > 0) return target;
  const Node ion = side.child("selectedIonList").child("selectedIon");
  const double selected =
      parse_finite(attribute(find_term(ion, MsTerm::selected_ion_mz), "value")).value_or(0);
  return selected > 0 ? OptionalDouble(selected) : OptionalDouble();
}

ChromatogramColumns chromatogram_columns(const Record& record, const Points& points) {
  const std::string_view unit_name = attribute(points.intensity_term, "unitName");
  return {.kind = chromatogram_kind(record, points),
          .unit = std::string(unit_name.empty() ? attribute(points.intensity_term, "unitAccession")
                                                : unit_name),
          .precursor_mz = transition_mz(record, record.node.child("precursor")),
          .product_mz = transition_mz(record, record.node.child("product"))};
}

Result<void> every_point(std::size_t position, const Points& points, const UsePoint& use) {
  for (std::size_t i = 0; i < points.size(); ++i) {
    TRY(use({.position = position,
             .coordinate = points.coordinate(i),
             .intensity = points.intensities.number(i)}));
  }
  return {};
}

struct RunChromatograms {
  RunPoints points;
  std::map<std::size_t, ChromatogramColumns> by_position;
};

Result<RunChromatograms> read_chromatograms(const RunBatch& batch, const OpenRun& run,
                                            const std::optional<std::vector<std::string>>& ids,
                                            Caveats& caveats) {
  constexpr RecordKind kKind = RecordKind::chromatogram;
  const auto reader =
      TRY(RecordReader::open(run.file, run.index->shared_header(), batch.repository.options()));
  std::set<std::size_t> positions;
  for (const std::string& id : ids.value_or(std::vector<std::string>())) {
    const std::vector<std::size_t> found = run.index->find(kKind, id);
    if (found.empty()) {
      caveats.add({.kind = "no_such_chromatogram",
                   .text = no_such_record(*run.index, kKind, id, batch.work).error().message});
    }
    TRY(batch.work.check());
    positions.insert_range(found);
  }
  if (!ids && run.index->count(kKind) == 0) caveats.warn("No chromatogram is stored.");
  RunChromatograms read{.points = RunPoints(batch, run, kKind, every_point)};
  PointsDecoder decoder(batch.repository.options().max_array_bytes);
  for (std::size_t position = 0; position < run.index->count(kKind); ++position) {
    if (ids && !positions.contains(position)) continue;
    TRY(batch.work.check());
    const Record record = TRY(reader->read(kKind, run.index->location(kKind, position)));
    const Result<Points> points = decoder.decode(record);
    if (!points) {
      caveats.add({.severity = Severity::missing_rows,
                   .kind = "chromatogram_left_out",
                   .text = "A chromatogram was left out. " + points.error().message});
      continue;
    }
    warn_of_assumed_formats(*points, caveats);
    read.by_position.emplace(position, chromatogram_columns(record, *points));
    TRY(read.points.add(position, *points));
  }
  return read;
}

}  // namespace

Result<LoadedRuns> tabulate_chromatograms(const RunBatch& batch,
                                          const std::optional<std::vector<std::string>>& ids,
                                          RowSink& points) {
  using enum ColumnType;
  const std::vector<Column> columns{
      {"file"}, {"id"},   {"time_seconds", real}, {"intensity", real}, {"position", integer},
      {"kind"}, {"unit"}, {"precursor_mz", real}, {"product_mz", real}};
  points.set_columns(columns);
  const auto read = [&](const OpenRun& run) -> Result<RunOutcome> {
    RunOutcome outcome;
    RunChromatograms found = TRY(read_chromatograms(batch, run, ids, outcome.caveats));
    outcome.add_rows = [&points, file = std::string_view(run.name), index = run.index,
                        found = std::move(found)] {
      return found.points.write([&](const PointRow& point) {
        const std::string_view id = index->location(RecordKind::chromatogram, point.position).id;
        const ChromatogramColumns& shared = found.by_position.at(point.position);
        return points.add_row(std::to_array<Cell>(
            {file, id, point.coordinate, point.intensity, cell_of(point.position),
             text_or_null(shared.kind), text_or_null(shared.unit), cell_of(shared.precursor_mz),
             cell_of(shared.product_mz)}));
      });
    };
    return outcome;
  };
  LoadedRuns loaded = TRY(for_each_run(batch, IndexScope::search, read));
  loaded.caveats = caveats_for(loaded.caveats, columns);
  return loaded;
}

}  // namespace labport::mzml
