#include "mzml/metadata/sections.h"

namespace labport::mzml {

std::vector<Tree> Sections::listed(const std::string& item) const {
  return trees_of(mzml_.child(item + "List"), item.c_str());
}

std::optional<Tree> Sections::file_description() const {
  const Node description = mzml_.child("fileDescription");
  return description.empty() ? std::optional<Tree>() : tree_of(description);
}

std::vector<Tree> Sections::source_files() const {
  return trees_of(mzml_.child("fileDescription").child("sourceFileList"), "sourceFile");
}

std::vector<Vocabulary> Sections::vocabularies() const {
  std::vector<Vocabulary> vocabularies;
  for (const Node cv : mzml_.child("cvList").children("cv")) {
    vocabularies.push_back({.id = text_of(cv, "id"),
                            .full_name = text_of(cv, "fullName"),
                            .version = text_of(cv, "version"),
                            .uri = text_of(cv, "URI")});
  }
  return vocabularies;
}

std::optional<RecordList> Sections::record_list(RecordKind kind) const {
  const Node list = outline_.list(kind);
  if (!list) return std::nullopt;
  return RecordList{.tag = list.name(), .attributes = attributes_of(list)};
}

std::vector<Instrument> Sections::instrument_terms() const {
  std::vector<Instrument> instruments;
  for (const Node node :
       mzml_.child("instrumentConfigurationList").children("instrumentConfiguration")) {
    const auto components = [&](const char* kind) {
      std::vector<std::vector<Term>> terms;
      for (const Node one : node.child("componentList").children(kind))
        terms.push_back(terms_of(one));
      return terms;
    };
    instruments.push_back({.id = text_of(node, "id"),
                           .terms = terms_of(node),
                           .sources = components("source"),
                           .analyzers = components("analyzer"),
                           .detectors = components("detector")});
  }
  return instruments;
}

std::vector<Software> Sections::software_terms() const {
  std::vector<Software> software;
  for (const Node node : mzml_.child("softwareList").children("software")) {
    software.push_back(
        {.id = text_of(node, "id"), .version = text_of(node, "version"), .terms = terms_of(node)});
  }
  return software;
}

}  // namespace labport::mzml
