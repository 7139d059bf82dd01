// A record's *layout* is its markup without the parts that vary: attribute values and array text. A
// writer repeats a few layouts record after record. So the indexing pass parses one record of each
// layout, and for the others only compares the fixed text and puts their values into that tree. A
// record that differs in anything else is parsed as usual, and gives the same facts.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "mzml/xml/record.h"

namespace labport::mzml {

// Whether a pass reads a cvParam or userParam.
using ReadsParam = bool (*)(Node param);

// Use from one thread at a time.
class LayoutCache {
 public:
  // `groups` must outlive this.
  LayoutCache(const ParamGroups& groups, ReadsParam reads);
  LayoutCache(const LayoutCache&) = delete;
  LayoutCache& operator=(const LayoutCache&) = delete;
  LayoutCache(LayoutCache&&) = delete;
  LayoutCache& operator=(LayoutCache&&) = delete;
  ~LayoutCache();

  // Remembers the layout of a record, unless its markup is unusual or too many have been tried.
  void learn(const XmlFragment& record);

  // Consumes the scanner's next fragment if it is a record of a known layout, and otherwise leaves
  // it. The record lacks the parameters that the pass does not read, and the names of terms.
  [[nodiscard]] std::optional<Record> read(Scanner& scanner);

 private:
  class Layout;

  const ParamGroups& groups_;
  ReadsParam reads_;
  std::vector<std::unique_ptr<Layout>> known_;  // The last one used comes first.
  std::size_t tries_ = 0;
};

}  // namespace labport::mzml
