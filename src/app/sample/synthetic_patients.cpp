#include "app/sample/synthetic_patients.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "app/sample/random.h"
#include "base/atomic_file.h"
#include "base/json.h"

namespace labport::app::sample {
namespace {

constexpr int kPatients = 240;

json::array mutations_of(bool has_tp53, Random& random) {
  constexpr std::array<std::string_view, 4> kEffects{"missense", "missense", "nonsense",
                                                     "frameshift"};
  json::array mutations;
  for (const auto& [gene, frequency] :
       {std::pair("TP53", has_tp53 ? 1.0 : 0.0), std::pair("KRAS", 0.3), std::pair("EGFR", 0.15),
        std::pair("STK11", 0.12), std::pair("BRAF", 0.06)}) {
    if (!random.chance(frequency)) continue;
    const std::string_view effect = kEffects.at(random.below(kEffects.size()));
    const std::size_t percent = 5 + random.below(60);
    mutations.emplace_back(
        json::object{{"gene", gene}, {"effect", effect}, {"vaf_percent", percent}});
  }
  return mutations;
}

json::object patient(int number, Random& random) {
  constexpr std::array<std::string_view, 4> kStages{"I", "II", "III", "IV"};
  const bool has_tp53 = random.chance(0.35);
  const bool is_treated = random.chance(0.5);
  const double age = std::clamp((has_tp53 ? 67 : 61) + random.normal(9), 30.0, 90.0);
  const double stage =
      std::floor(std::clamp((has_tp53 ? 2.4 : 1.7) + random.normal(1.1), 0.0, 3.0));
  const double hazard = 0.016 * (has_tp53 ? 2 : 1) * (is_treated ? 0.65 : 1) *
                        std::exp((0.2 * (stage - 1.5)) + (0.015 * (age - 63)));
  const double death = -std::log(1 - random.uniform()) / hazard;
  const double last_visit = 12 + (60 * random.uniform());
  json::object row{{"patient_id", fmt::format("synthetic-{:03}", number)}};
  row["sex"] = random.chance(0.5) ? "female" : "male";
  row["age"] = std::lround(age);
  row["smoker"] = random.chance(0.4);
  row["stage"] = kStages.at(static_cast<std::size_t>(stage));
  const double size = 22 * std::exp((0.25 * stage) + random.normal(0.35));
  if (!random.chance(0.05)) row["tumour_mm"] = std::lround(size);
  row["treatment"] = is_treated ? "new" : "standard";
  row["diagnosed"] = fmt::format("{}-{:02}-15", 2025 - static_cast<int>(std::ceil(last_visit / 12)),
                                 1 + random.below(12));
  if (!random.chance(0.02)) row["months"] = std::ceil(10 * std::min(death, last_visit)) / 10;
  row["died"] = death <= last_visit;
  row["mutations"] = mutations_of(has_tp53, random);
  return row;
}

}  // namespace

Result<void> write_patients(const fs::path& path) {
  Random random(7);
  std::string lines;
  for (int number = 1; number <= kPatients; ++number)
    lines += to_text(patient(number, random)) + '\n';
  AtomicFile file = TRY(AtomicFile::create(path));
  TRY(file.append(lines));
  return std::move(file).publish();
}

}  // namespace labport::app::sample
