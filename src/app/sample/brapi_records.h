// What the sample server holds, and the rows that both of its breeding programs are made of.
#pragma once

#include <array>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"

namespace labport::app::sample {

struct Record {
  json::object row;
  // The filters that find it though its row does not show them, each with an id or a list of ids.
  json::object links;
};

using Tables = std::map<std::string, std::vector<Record>, std::less<>>;  // By entity.

struct Program {
  std::string_view id;
  std::string_view name;
  std::string_view crop;
  std::string_view genus;
  std::string_view species;
  std::string_view trial_id;  // It has one trial.
  std::string_view trial_name;
};

struct Germplasm {
  std::string id;
  std::string mother;  // Both are empty for a founder.
  std::string father;
  std::vector<std::string> studies;  // Those that list it.
};

struct Plot {
  std::string line;
  int replicate = 0;
  int block = 0;  // 0 if the replicate is one block.
  int row = 0;
  int column = 0;
  std::array<std::string, 2> values;  // Its yield and height. Empty if it was not scored.
};

struct Study {
  std::string id;
  std::string name;
  std::string site;
  int year = 0;
  std::vector<Plot> plots;
};

// The two variables, `yield` and `height`, and nothing else yet.
[[nodiscard]] Tables tables_of_variables();

void add_program(const Program& program, std::span<const Germplasm> germplasm,
                 std::span<const Study> studies, Tables& tables);

}  // namespace labport::app::sample
