// The sample catalogue and the field trial of synthetic_trial.h.
#include "app/sample/synthetic_trial.h"
#include "base/atomic_file.h"

namespace labport::app::sample {
namespace {

// Each replicate is one row of the field, with the lines in another order.
Study barley_study(const std::string& site, double site_effect) {
  Study study{
      .id = site, .name = fmt::format("Synthetic trial, {}", site), .site = site, .year = 2025};
  for (std::size_t n = 0; n < kLines.size(); ++n) {
    for (int replicate = 1; replicate <= 3; ++replicate) {
      const Line& line = kLines.at(n);
      const std::size_t column = (n + (5 * static_cast<std::size_t>(replicate))) % kLines.size();
      const double scatter = (replicate - 2) * 0.1 * static_cast<double>(1 + (n % 3));
      const double height = 70 + static_cast<double>(n * 7 % 20) + (10 * scatter);
      study.plots.push_back({.line = std::string(line.id),
                             .replicate = replicate,
                             .row = replicate,
                             .column = static_cast<int>(column) + 1,
                             .values = {fmt::format("{:.1f}", line.yield + site_effect + scatter),
                                        fmt::format("{:.1f}", height)}});
    }
  }
  return study;
}

}  // namespace

Result<void> write_catalogue(const fs::path& path) {
  AtomicFile file = TRY(AtomicFile::create(path));
  for (const Line& line : kLines) {
    for (const std::string_view tissue : {"leaf", "root"}) {
      json::array injections;
      for (std::size_t i = 0; tissue == "leaf" && i < kInjections; ++i) {
        if (&line_of(i) == &line)
          injections.emplace_back(
              json::object{{"file", run_name(i) + ".mzML"}, {"position", i + 1}});
      }
      TRY(file.append(
          to_text(json::object{{"sample_id", fmt::format("synthetic-{}-{}", line.id, tissue)},
                               {"line", line.id},
                               {"tissue", tissue},
                               {"collected", "2025-06-12"},
                               {"injections", injections}}) +
          '\n'));
    }
  }
  return std::move(file).publish();
}

void add_barley_trial(Tables& tables) {
  const std::vector<std::string> sites{"north", "south"};
  std::vector<Germplasm> germplasm;
  for (const char* founder : {"P1", "P2", "P3", "P4"})
    germplasm.push_back({.id = founder, .studies = sites});
  for (const Line& line : kLines) {
    germplasm.emplace_back(std::string(line.id), std::string(line.mother), std::string(line.father),
                           sites);
  }
  add_program({.id = "synthetic",
               .name = "Synthetic barley program",
               .crop = "Barley",
               .genus = "Hordeum",
               .species = "vulgare",
               .trial_id = "yield-2025",
               .trial_name = "Synthetic yield trial"},
              germplasm, std::array{barley_study(sites[0], -0.4), barley_study(sites[1], 0.4)},
              tables);
}

}  // namespace labport::app::sample
