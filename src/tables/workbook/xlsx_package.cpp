#include "tables/workbook/xlsx_package.h"

#include <expat.h>
#include <zip.h>

#include <cstdlib>

#include "base/catching.h"
#include "base/platform.h"
#include "base/text.h"
#include "tables/reasons.h"
#include "tables/workbook/sheet.h"

namespace labport::tables {
namespace {

// expat keeps each unfinished tag, each open element and each distinct name, so only its allocator
// can bound it. The allocator takes no argument of ours, and a parser stays on its thread.
constexpr std::size_t kMostParserBytes = std::size_t{32} << 20U;
thread_local std::size_t parser_bytes = 0;

// NOLINTBEGIN(*-no-malloc, *-owning-memory)
void* parser_realloc(void* block, std::size_t size) {
  const std::size_t others = parser_bytes - platform::allocated_bytes(block);
  void* moved = others + size > kMostParserBytes ? nullptr : std::realloc(block, size);
  if (moved != nullptr) parser_bytes = others + platform::allocated_bytes(moved);
  return moved;
}

void parser_free(void* block) {
  parser_bytes -= platform::allocated_bytes(block);
  std::free(block);
}
// NOLINTEND(*-no-malloc, *-owning-memory)

constexpr XML_Memory_Handling_Suite kCappedMemory{
    .malloc_fcn = [](std::size_t size) { return parser_realloc(nullptr, size); },
    .realloc_fcn = parser_realloc,
    .free_fcn = parser_free};

std::string_view without_prefix(std::string_view name) { return name.substr(name.find(':') + 1); }

std::unexpected<Error> damaged_part(const std::string& part, std::string_view cause) {
  return fail(kBadTable, "The workbook's {} is damaged: {}.", quote(part), cause);
}

class PartParser {
 public:
  PartParser(const std::string& part, const XmlHandlers& handlers)
      : part_(part), handlers_(handlers) {
    if (!parser_) throw std::bad_alloc();
    XML_SetUserData(parser_.get(), this);
    XML_SetStartElementHandler(parser_.get(), [](void* self, const char* name, const char** rest) {
      deliver(self,
              [&](PartParser& to) { return to.handlers_.start({without_prefix(name), rest}); });
    });
    XML_SetStartDoctypeDeclHandler(parser_.get(),
                                   [](void* self, const char*, const char*, const char*, int) {
                                     deliver(self, [](PartParser& to) -> Result<void> {
                                       return damaged_part(to.part_, "it has a DTD");
                                     });
                                   });
    if (handlers.end) {
      XML_SetEndElementHandler(parser_.get(), [](void* self, const char* name) {
        deliver(self, [&](PartParser& to) { return to.handlers_.end(without_prefix(name)); });
      });
    }
    if (handlers.text) {
      XML_SetCharacterDataHandler(parser_.get(), [](void* self, const char* text, int size) {
        deliver(self, [&](PartParser& to) {
          return to.handlers_.text({text, static_cast<std::size_t>(size)});
        });
      });
    }
  }

  // No bytes mean the end.
  Result<void> feed(std::string_view bytes) {
    if (XML_Parse(parser_.get(), bytes.data(), static_cast<int>(bytes.size()),
                  bytes.empty() ? 1 : 0) == XML_STATUS_OK) {
      return {};
    }
    TRY(outcome_);
    const XML_Error code = XML_GetErrorCode(parser_.get());
    return damaged_part(part_, code == XML_ERROR_NO_MEMORY ? "its markup is too long or too deep"
                                                           : XML_ErrorString(code));
  }

 private:
  template <class Event>
  static void deliver(void* parser, const Event& event) {
    auto& self = *static_cast<PartParser*>(parser);
    if (!self.outcome_) return;
    // An exception may not cross expat's C frames.
    if (Result<void> result = catching([&] { return event(self); }); !result) {
      self.outcome_ = std::move(result);
      XML_StopParser(self.parser_.get(), XML_FALSE);
    }
  }

  const std::string& part_;
  const XmlHandlers& handlers_;
  std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser_{
      XML_ParserCreate_MM(nullptr, &kCappedMemory, nullptr), XML_ParserFree};
  Result<void> outcome_;
};

// Some writers part folders with a backslash.
zip_int64_t locate_part(zip_t* archive, std::string part) {
  const zip_int64_t index = zip_name_locate(archive, part.c_str(), ZIP_FL_NOCASE);
  std::ranges::replace(part, '/', '\\');
  return index >= 0 ? index : zip_name_locate(archive, part.c_str(), ZIP_FL_NOCASE);
}

}  // namespace

std::string_view XmlTag::operator[](std::string_view attribute) const {
  for (const char** pair = attributes; *pair != nullptr; pair += 2) {
    if (without_prefix(pair[0]) == attribute && !std::string_view(pair[0]).starts_with("xmlns")) {
      return pair[1];
    }
  }
  return "";
}

XlsxPackage::XlsxPackage(zip* archive, const Options& options)
    : archive_(archive, zip_discard), options_(&options) {}

Result<XlsxPackage> XlsxPackage::open(const SourceFile& file, const Options& options) {
  zip_t* archive = zip_open(file.path().c_str(), ZIP_RDONLY, nullptr);
  if (archive == nullptr) {
    return fail(kBadTable, "{} is not a whole xlsx workbook.", quote(file.name()));
  }
  return XlsxPackage(archive, options);
}

bool XlsxPackage::has(const std::string& part) const {
  return locate_part(archive_.get(), part) >= 0;
}

Result<void> XlsxPackage::parse(const std::string& part, const XmlHandlers& handlers) {
  const zip_int64_t index = locate_part(archive_.get(), part);
  if (index < 0) return fail(kBadTable, "The workbook lacks its part {}.", quote(part));
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> entry(
      zip_fopen_index(archive_.get(), static_cast<zip_uint64_t>(index), 0), zip_fclose);
  if (!entry) return damaged_part(part, zip_strerror(archive_.get()));
  PartParser parser(part, handlers);
  std::vector<char> buffer(std::size_t{1} << 16U);
  for (;;) {
    const zip_int64_t got = zip_fread(entry.get(), buffer.data(), buffer.size());
    if (got < 0) return damaged_part(part, zip_file_strerror(entry.get()));
    inflated_bytes_ += static_cast<std::uint64_t>(got);
    TRY(check_workbook_size(inflated_bytes_, *options_));
    TRY(parser.feed({buffer.data(), static_cast<std::size_t>(got)}));
    if (got == 0) return {};
  }
}

Result<std::vector<PartLink>> XlsxPackage::links_of(const std::string& part) {
  const fs::path folder = fs::path(part).parent_path();
  const std::string list = folder / "_rels" / (fs::path(part).filename().native() + ".rels");
  std::vector<PartLink> links;
  if (!has(list)) return links;
  TRY(parse(list, {.start = [&](const XmlTag& tag) -> Result<void> {
              if (tag.name != "Relationship") return {};
              const fs::path target = ("/" / folder / tag["Target"]).lexically_normal();
              const PartLink& link = links.emplace_back(
                  std::string(tag["Id"]), fs::path(tag["Type"]).filename(), target.relative_path());
              return count_kept(link.id.size() + link.kind.size() + link.part.size());
            }}));
  return links;
}

Result<void> XlsxPackage::count_kept(std::size_t text_bytes) {
  constexpr std::size_t kEntryBytes = 100;
  constexpr std::size_t kMostKeptBytes = std::size_t{32} << 20U;
  kept_bytes_ += kEntryBytes + text_bytes;
  if (kept_bytes_ <= kMostKeptBytes) return {};
  return fail(kBadTable, "The workbook has more styles, sheets or links than Excel allows.");
}

}  // namespace labport::tables
