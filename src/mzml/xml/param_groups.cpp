#include "mzml/xml/param_groups.h"

#include <vector>

#include "mzml/reasons.h"

namespace labport::mzml {

ParamGroups::ParamGroups(Node mzml) {
  for (const Node group : mzml.child("referenceableParamGroupList").children()) {
    Node copy = groups_.append_child("group");
    copy.append_copy(group.attribute("id"));
    for (const Node param : group.children()) {
      if (tag(param) == "cvParam" || tag(param) == "userParam") {
        copy.append_copy(param).remove_children();
      }
    }
    by_id_.emplace(attribute(copy, "id"), copy);
  }
}

Result<bool> ParamGroups::expand(Node root) const {
  // A small file could otherwise multiply a large group by many references.
  constexpr std::size_t kMostCopiedBytes = std::size_t{256} << 20U;
  constexpr std::size_t kNodeBytes = 64;
  std::vector<Node> references;
  for_each_element(root, [&](Node element, std::size_t /*depth*/) {
    if (tag(element) == "referenceableParamGroupRef") references.push_back(element);
  });
  bool all_defined = true;
  std::size_t copied = 0;
  for (const Node reference : references) {
    const auto group = by_id_.find(attribute(reference, "ref"));
    if (group == by_id_.end()) {
      all_defined = false;
      continue;
    }
    for (const Node param : group->second.children()) {
      reference.parent().append_copy(param);
      copied += kNodeBytes;
      for (const auto part : param.attributes()) {
        copied += kNodeBytes + std::string_view(part.value()).size();
      }
      if (copied > kMostCopiedBytes) {
        return fail(kRecordTooLarge, "The parameter groups of one <{}> expand past {} bytes.",
                    tag(root), kMostCopiedBytes);
      }
    }
  }
  return all_defined;
}

}  // namespace labport::mzml
