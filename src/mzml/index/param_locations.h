// The nodes of a record's tree from which its facts are read. Finding them costs more than reading
// their values, and records of one layout share a tree, so a pass finds them once for each layout.
#pragma once

#include <optional>
#include <vector>

#include "mzml/arrays/format.h"
#include "mzml/terms.h"
#include "mzml/xml/record.h"

namespace labport::mzml {

struct FactParam {
  MsTerm term = MsTerm::none;
  pugi::xml_attribute value;
  std::optional<TimeUnit> time_unit;  // These two are set for terms that are times.
  bool states_unit = false;
};

// In the order of the file.
using FactParams = std::vector<FactParam>;

[[nodiscard]] FactParams fact_params_of(Node parent);

struct PrecursorParams {
  std::optional<FactParams> window;
  std::vector<FactParams> selected_ions;
};

// A view of the spectrum's tree, which shows the values that the tree holds at the time.
struct SpectrumParams {
  pugi::xml_attribute index;
  pugi::xml_attribute default_array_length;
  FactParams own;
  std::vector<FactParams> scans;
  std::vector<PrecursorParams> precursors;

  [[nodiscard]] static SpectrumParams of(Node spectrum);
};

struct ParamLocations {
  struct Array {
    Node node;
    ArrayFormat format;
  };

  explicit ParamLocations(const Record& record);

  // Whether a parameter is one of those that this finds.
  [[nodiscard]] static bool reads(Node param);

  SpectrumParams params;
  std::vector<Array> arrays;
};

}  // namespace labport::mzml
