#include "app/sample/synthetic_series.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "app/sample/random.h"

namespace labport::app::sample {
namespace {

constexpr std::string_view kVariantSet = "rye-markers";
constexpr std::size_t kMarkersPerChromosome = 30;
constexpr std::size_t kMarkers = 7 * kMarkersPerChromosome;

// The parents RB1 to RB8 are crosses of the founders RA1 to RA8, and the families of the parents.
using Cross = std::pair<std::size_t, std::size_t>;
constexpr auto kParentCrosses =
    std::to_array<Cross>({{1, 2}, {1, 2}, {1, 3}, {3, 4}, {5, 6}, {5, 7}, {7, 8}, {6, 8}});
constexpr auto kFamilyCrosses =
    std::to_array<Cross>({{1, 2}, {1, 3}, {2, 5}, {4, 6}, {5, 6}, {3, 7}, {4, 8}, {7, 7}});
constexpr std::size_t kFounders = 8;
constexpr std::size_t kAncestors = kFounders + kParentCrosses.size();
constexpr std::size_t kFamilySize = 10;

// A field has 8 rows of 12 plots. A replicate is 4 rows, and a block 2 rows by 3 columns.
constexpr int kFieldColumns = 12;
constexpr int kReplicateRows = 4;
constexpr int kReplicates = 2;

using Haplotype = std::array<bool, kMarkers>;  // True for the alternate allele.
using TraitValues = std::array<double, 2>;     // Yield in t/ha, and height in cm.

struct Plant {
  Germplasm germplasm;
  std::array<Haplotype, 2> genome{};
  TraitValues merit{};

  [[nodiscard]] std::size_t dosage(std::size_t marker) const {
    return (genome[0].at(marker) ? 1U : 0U) + (genome[1].at(marker) ? 1U : 0U);
  }
};

Haplotype gamete(const Plant& parent, Random& random) {
  Haplotype alleles{};
  std::size_t strand = 0;
  for (std::size_t marker = 0; marker < kMarkers; ++marker) {
    if (random.chance(marker % kMarkersPerChromosome == 0 ? 0.5 : 0.04)) strand = 1 - strand;
    alleles.at(marker) = parent.genome.at(strand).at(marker);
  }
  return alleles;
}

Plant offspring(std::string id, const Plant& mother, const Plant& father, Random& random) {
  return {.germplasm = {.id = std::move(id),
                        .mother = mother.germplasm.id,
                        .father = father.germplasm.id},
          .genome = {gamete(mother, random), gamete(father, random)}};
}

// The founders, the parents and then the lines.
std::vector<Plant> breed() {
  Random random(11);
  std::vector<Plant> plants(kFounders);
  for (std::size_t i = 0; i < kFounders; ++i) plants[i].germplasm.id = fmt::format("RA{}", i + 1);
  for (std::size_t marker = 0; marker < kMarkers; ++marker) {
    const double frequency = 0.1 + (0.6 * random.uniform());
    for (Plant& founder : plants) {
      for (Haplotype& strand : founder.genome) strand.at(marker) = random.chance(frequency);
    }
  }
  for (const auto& [mother, father] : kParentCrosses) {
    plants.push_back(offspring(fmt::format("RB{}", plants.size() - kFounders + 1),
                               plants[mother - 1], plants[father - 1], random));
  }
  for (const auto& [mother, father] : kFamilyCrosses) {
    for (std::size_t i = 0; i < kFamilySize; ++i) {
      plants.push_back(offspring(fmt::format("R{:02}", plants.size() - kAncestors + 1),
                                 plants[kFounders + mother - 1], plants[kFounders + father - 1],
                                 random));
    }
  }
  for (std::size_t marker = 0; marker < kMarkers; marker += 7) {
    const TraitValues effect{random.normal(0.13), random.normal(1.6)};
    for (Plant& plant : plants) {
      const double copies = static_cast<double>(plant.dosage(marker)) - 0.8;
      plant.merit = {plant.merit[0] + (copies * effect[0]), plant.merit[1] + (copies * effect[1])};
    }
  }
  return plants;
}

// Of a family's lines, four were grown in both years, two in each year alone, and two never.
bool was_grown(std::size_t line, int year) {
  const std::size_t place = line % kFamilySize;
  return place < 4 || place / 2 == (year == 2023 ? 2U : 3U);
}

std::vector<Plot> lay_out(std::vector<std::string> entries, Random& random) {
  std::vector<Plot> plots;
  for (int replicate = 0; replicate < kReplicates; ++replicate) {
    random.shuffle(entries);
    for (int place = 0; const std::string& line : entries) {
      const int row = place / kFieldColumns;
      const int column = place++ % kFieldColumns;
      plots.push_back({.line = line,
                       .replicate = replicate + 1,
                       .block = (replicate * 8) + (row / 2 * 4) + (column / 3) + 1,
                       .row = (replicate * kReplicateRows) + row + 1,
                       .column = column + 1});
    }
  }
  return plots;
}

// The deviations are those of yield, in t/ha. Height varies ten times as much, in cm.
void score(std::vector<Plot>& plots, std::span<const Plant> plants, const TraitValues& mean,
           Random& random) {
  for (std::size_t trait = 0; trait < mean.size(); ++trait) {
    const std::vector<double> lines = random.normals(plants.size(), 0.25);
    const std::vector<double> blocks = random.normals(17, 0.2);
    const std::vector<double> rows = random.normals(9, 0.15);
    const std::vector<double> columns = random.normals(13, 0.15);
    for (Plot& plot : plots) {
      const auto plant =
          std::ranges::find(plants, plot.line, [](const Plant& one) { return one.germplasm.id; });
      const double noise = lines.at(plant - plants.begin()) + blocks.at(plot.block) +
                           rows.at(plot.row) + columns.at(plot.column) + random.normal(0.3);
      const double value = mean.at(trait) + plant->merit.at(trait);
      plot.values.at(trait) = trait == 0 ? fmt::format("{:.2f}", value + noise)
                                         : fmt::format("{:.0f}", value + (10 * noise));
    }
  }
  for (Plot& plot : plots) {
    if (random.chance(0.015)) plot.values = {};
  }
}

std::vector<Study> grow(std::span<Plant> lines) {
  Random random(5);
  std::vector<Study> studies;
  for (const auto& [year, year_effect] : {std::pair(2023, -0.8), std::pair(2024, 0.8)}) {
    for (const auto& [site, site_effect] :
         {std::pair("coast", 0.3), std::pair("hill", -0.6), std::pair("valley", 0.3)}) {
      Study study{.id = fmt::format("{}-{}", site, year),
                  .name = fmt::format("Synthetic rye, {} {}", site, year),
                  .site = site,
                  .year = year};
      std::vector<std::string> entries;
      for (std::size_t i = 0; i < lines.size(); ++i) {
        if (!was_grown(i, year)) continue;
        entries.push_back(lines[i].germplasm.id);
        lines[i].germplasm.studies.push_back(study.id);
      }
      study.plots = lay_out(std::move(entries), random);
      const double effect = year_effect + site_effect;
      score(study.plots, lines, {6 + effect, 125 + (8 * effect)}, random);
      studies.push_back(std::move(study));
    }
  }
  // The slip of the pen: in hill-2024, row 3 and column 7, the first digit became a 9.
  studies.at(4).plots.at(30).values[0].at(0) = '9';
  return studies;
}

std::string marker_id(std::size_t marker) { return fmt::format("M{:03}", marker + 1); }

void add_markers(std::span<const Plant> lines, Tables& tables) {
  const json::array in_set{json::value(kVariantSet)};
  const json::object links{{"variantSetDbId", kVariantSet}};
  tables["variantsets"].push_back({.row = {{"variantSetDbId", kVariantSet},
                                           {"variantSetName", "Synthetic rye markers"},
                                           {"callSetCount", lines.size()},
                                           {"variantCount", kMarkers}},
                                   .links = {{"programDbId", "synthetic-rye"}}});
  for (const Plant& line : lines) {
    const std::string& id = line.germplasm.id;
    tables["callsets"].emplace_back(json::object{{"callSetDbId", id},
                                                 {"callSetName", id},
                                                 {"germplasmDbId", id},
                                                 {"variantSetDbIds", in_set}},
                                    links);
  }
  for (std::size_t marker = 0; marker < kMarkers; ++marker) {
    const std::size_t start = 20'000'000 * ((marker % kMarkersPerChromosome) + 1);
    tables["variants"].emplace_back(
        json::object{{"variantDbId", marker_id(marker)},
                     {"variantSetDbId", in_set},
                     {"referenceName", fmt::format("{}R", (marker / kMarkersPerChromosome) + 1)},
                     {"start", start},
                     {"end", start + 1},
                     {"referenceBases", "A"},
                     {"alternateBases", json::array{json::value("G")}}},
        links);
  }
}

}  // namespace

void add_rye_series(Tables& tables) {
  std::vector<Plant> plants = breed();
  const std::span<Plant> lines = std::span(plants).subspan(kAncestors);
  const std::vector<Study> studies = grow(lines);
  add_program({.id = "synthetic-rye",
               .name = "Synthetic rye program",
               .crop = "Rye",
               .genus = "Secale",
               .species = "cereale",
               .trial_id = "rye-series",
               .trial_name = "Synthetic rye series"},
              plants | std::views::transform(&Plant::germplasm) | std::ranges::to<std::vector>(),
              studies, tables);
  add_markers(lines, tables);
}

std::vector<Record> rye_calls() {
  constexpr std::array<std::string_view, 3> kGenotypes{"0/0", "0/1", "1/1"};
  const std::vector<Plant> plants = breed();
  Random random(3);
  std::vector<Record> calls;
  for (std::size_t marker = 0; marker < kMarkers; ++marker) {
    const std::string id = marker_id(marker);
    for (const Plant& line : plants | std::views::drop(kAncestors)) {
      const std::string_view call = random.chance(0.01) ? "." : kGenotypes.at(line.dosage(marker));
      calls.push_back({.row = {{"callSetDbId", line.germplasm.id},
                               {"variantDbId", id},
                               {"variantSetDbId", kVariantSet},
                               {"genotypeValue", call}}});
    }
  }
  return calls;
}

}  // namespace labport::app::sample
