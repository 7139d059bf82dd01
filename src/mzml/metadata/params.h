// Elements and their parameters, as recorded. Member names are result keys.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "mzml/xml/nodes.h"

namespace labport::mzml {

using Attributes = std::map<std::string, std::string>;
using Text = std::optional<std::string>;

struct Term {
  Text name;
  Text value;
  Text unit_accession;
  Text unit_name;
  Text unit_cv_ref;
  Text cv_ref;
  Text accession;
};

struct UserParam {
  Text name;
  Text value;
  Text unit_accession;
  Text unit_name;
  Text unit_cv_ref;
  Text type_value;
};

struct Unit {
  Text accession;
  Text name;
};

struct Tree {
  std::string tag;
  Attributes attributes;
  Text text;  // Trimmed.
  std::vector<Tree> children;
};

// An element's own attributes and parameters, those of its groups included.
struct Params {
  Attributes attributes;
  std::vector<Term> terms;
  std::vector<UserParam> user_params;
};

// Nothing when absent.
[[nodiscard]] Text text_of(Node element, const char* attribute_name);

// Without namespace declarations, which are spelling and not content.
[[nodiscard]] Attributes attributes_of(Node element);

[[nodiscard]] std::vector<Term> terms_of(Node element);
[[nodiscard]] Params params_of(Node element);
[[nodiscard]] Unit unit_of(Node param);

// Leaves out a <binaryDataArrayList>. The element must have passed check_depth().
[[nodiscard]] Tree tree_of(Node element);

// The tree of each child of `parent` that has this tag.
[[nodiscard]] std::vector<Tree> trees_of(Node parent, const char* child_tag);

// Fails for a record whose elements nest deeper than kMaxElementDepth. A header never does.
[[nodiscard]] Result<void> check_depth(Node record);

}  // namespace labport::mzml
