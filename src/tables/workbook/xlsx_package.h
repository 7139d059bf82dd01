// The ZIP archive of XML parts that an xlsx file is (ECMA-376, part 2), read as streams.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tables/read_table.h"

struct zip;

namespace labport::tables {

// An element's start. Names have no namespace prefix, since writers differ in those.
struct XmlTag {
  std::string_view name;
  const char** attributes = nullptr;

  // The attribute's value, or "".
  [[nodiscard]] std::string_view operator[](std::string_view attribute) const;
};

struct XmlHandlers {
  std::function<Result<void>(const XmlTag&)> start;
  std::function<Result<void>(std::string_view name)> end;  // These two may be empty.
  std::function<Result<void>(std::string_view text)> text;
};

struct PartLink {
  std::string id;
  std::string kind;  // Such as "styles".
  std::string part;
};

// The file and the options must outlive it.
class XlsxPackage {
 public:
  [[nodiscard]] static Result<XlsxPackage> open(const SourceFile& file, const Options& options);

  [[nodiscard]] bool has(const std::string& part) const;

  // Inflates and parses a part in pieces, under a cap on memory. All that is inflated counts
  // towards the limit of `options`. The checksum comes last, so trust no event before this returns.
  [[nodiscard]] Result<void> parse(const std::string& part, const XmlHandlers& handlers);

  // What `part` links to. The package's own links are those of "".
  [[nodiscard]] Result<std::vector<PartLink>> links_of(const std::string& part);

  // Counts an entry that stays in memory, such as a style, and fails if there are too many.
  [[nodiscard]] Result<void> count_kept(std::size_t text_bytes);

 private:
  XlsxPackage(zip* archive, const Options& options);

  std::unique_ptr<zip, void (*)(zip*)> archive_;
  const Options* options_;
  std::uint64_t inflated_bytes_ = 0;
  std::size_t kept_bytes_ = 0;
};

}  // namespace labport::tables
