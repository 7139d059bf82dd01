// The parts of a file's header. Member names are result keys.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mzml/metadata/params.h"
#include "mzml/xml/outline.h"

namespace labport::mzml {

struct Vocabulary {
  Text id;
  Text full_name;
  Text version;
  Text uri;
};

struct RecordList {
  std::string tag;
  Attributes attributes;
};

struct Instrument {
  Text id;
  std::vector<Term> terms;
  std::vector<std::vector<Term>> sources;
  std::vector<std::vector<Term>> analyzers;
  std::vector<std::vector<Term>> detectors;
};

struct Software {
  Text id;
  Text version;
  std::vector<Term> terms;
};

// Reads sections out of an outline, which must outlive it.
class Sections {
 public:
  explicit Sections(const Outline& outline) : outline_(outline), mzml_(outline.mzml()) {}

  [[nodiscard]] Params run() const { return params_of(mzml_.child("run")); }
  [[nodiscard]] std::optional<Tree> file_description() const;
  [[nodiscard]] std::vector<Tree> source_files() const;
  [[nodiscard]] std::vector<Tree> instruments() const { return listed("instrumentConfiguration"); }
  [[nodiscard]] std::vector<Tree> software() const { return listed("software"); }
  [[nodiscard]] std::vector<Tree> samples() const { return listed("sample"); }
  [[nodiscard]] std::vector<Tree> processing() const { return listed("dataProcessing"); }
  [[nodiscard]] std::vector<Tree> scan_settings() const { return listed("scanSettings"); }
  [[nodiscard]] std::vector<Tree> parameter_groups() const {
    return listed("referenceableParamGroup");
  }
  [[nodiscard]] std::vector<Vocabulary> vocabularies() const;
  [[nodiscard]] std::optional<RecordList> record_list(RecordKind kind) const;

  // The terms alone, for an overview.
  [[nodiscard]] std::vector<Instrument> instrument_terms() const;
  [[nodiscard]] std::vector<Software> software_terms() const;

 private:
  // Each <item> of the header's <itemList>.
  [[nodiscard]] std::vector<Tree> listed(const std::string& item) const;

  const Outline& outline_;
  Node mzml_;
};

}  // namespace labport::mzml
