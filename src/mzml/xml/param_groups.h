#pragma once

#include <map>
#include <string_view>

#include "base/error.h"
#include "mzml/xml/nodes.h"

namespace labport::mzml {

// A file's referenceableParamGroups. Immutable, so any thread may use it.
class ParamGroups {
 public:
  // Copies the groups of an <mzML> element.
  explicit ParamGroups(Node mzml);

  // Appends each group's parameters to the elements that refer to it, at any depth below `root`.
  // An element's own terms thus come first. Returns whether every group was defined.
  [[nodiscard]] Result<bool> expand(Node root) const;

  // Its children are the groups. As a <referenceableParamGroupList>, they give the same again.
  [[nodiscard]] Node list() const { return groups_.root(); }

 private:
  pugi::xml_document groups_;
  std::map<std::string_view, Node> by_id_;
};

}  // namespace labport::mzml
