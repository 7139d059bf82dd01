// All the metadata of one record. Member names are result keys.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/shape.h"
#include "mzml/index/facts.h"
#include "mzml/metadata/params.h"
#include "mzml/xml/record.h"

namespace labport::mzml {

struct ArrayMetadata {
  Text type;  // These three are accessions.
  Text encoding;
  Text compression;
  Inline<Params> params;
};

struct ScanMetadata {
  Inline<Params> params;
  std::optional<double> inverse_reduced_ion_mobility;
  std::optional<double> ion_mobility_drift_time;
  std::optional<double> faims_compensation_voltage;
  std::vector<Tree> windows;
};

struct PrecursorMetadata {
  Text spectrum_ref;
  Text source_file_ref;
  Text external_spectrum_id;
  std::optional<std::vector<Term>> isolation_window;
  std::vector<std::vector<Term>> selected_ions;
  std::optional<Tree> activation;
};

// What the run index knows, so it costs no read.
struct SpectrumHeadline {
  std::string id;
  std::optional<std::int64_t> index;
  std::optional<std::int32_t> ms_level;
  std::optional<Polarity> polarity;
  std::optional<SpectrumType> spectrum_type;
  std::optional<std::int64_t> default_array_length;
  std::vector<std::optional<double>> retention_times_seconds;  // One for each scan.
};

struct SpectrumStructure {
  Inline<Params> params;
  Tree structure;
  std::vector<ScanMetadata> scans;
  std::vector<PrecursorMetadata> precursors;
  std::vector<Tree> products;
  std::vector<ArrayMetadata> arrays;
};

struct SpectrumMetadata {
  Inline<SpectrumHeadline> headline;
  Inline<SpectrumStructure> details;
};

struct ChromatogramMetadata {
  std::string id;
  Text type;
  Inline<Params> params;
  Tree structure;
  std::vector<ArrayMetadata> arrays;
};

[[nodiscard]] ArrayMetadata describe_array(Node array);
[[nodiscard]] SpectrumHeadline headline_of(const SpectrumFacts& facts);
[[nodiscard]] Result<SpectrumMetadata> describe_spectrum(const Record& record);
[[nodiscard]] Result<ChromatogramMetadata> describe_chromatogram(const Record& record);

}  // namespace labport::mzml
