// A writer repeats the same markup record after record, with other numbers and array text. So a
// pass over metadata parses one record of each layout, and for the others only compares the text
// and puts their values into that tree. A record that differs in anything else is parsed as usual,
// and gives the same facts.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "mzml/xml/record.h"

namespace labport::mzml {

// Use from one thread at a time.
class Layouts {
 public:
  // `groups` must outlive this.
  explicit Layouts(const ParamGroups& groups);
  Layouts(const Layouts&) = delete;
  Layouts& operator=(const Layouts&) = delete;
  Layouts(Layouts&&) = delete;
  Layouts& operator=(Layouts&&) = delete;
  ~Layouts();

  // Remembers the layout of a record, unless it is unusual or many have been offered.
  void learn(const Piece& record);

  // Takes the scanner's next piece if it is a record of a known layout, and otherwise leaves it.
  // The record lacks what the run index has no use for: other terms, and the names of terms.
  [[nodiscard]] std::optional<Record> read(Scanner& scanner);

 private:
  class Layout;

  const ParamGroups& groups_;
  std::vector<std::unique_ptr<Layout>> known_;  // The last one used comes first.
  std::size_t tries_ = 0;
};

}  // namespace labport::mzml
