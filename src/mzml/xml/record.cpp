#include "mzml/xml/record.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "mzml/reasons.h"

namespace labport::mzml {
namespace {

// pugixml would keep a reference to an unknown entity as if it were the value, and mangle one to
// a character that XML forbids.
bool has_unusual_reference(std::string_view markup) {
  constexpr std::array<std::string_view, 5> kCommon{"&quot;", "&amp;", "&lt;", "&gt;", "&apos;"};
  for (std::size_t at = markup.find('&'); at != std::string_view::npos;
       at = markup.find('&', at + 1)) {
    const std::string_view rest = markup.substr(at);
    if (std::ranges::none_of(kCommon, [&](auto name) { return rest.starts_with(name); }))
      return true;
  }
  return false;
}

void drop_prefixes(Node root) {
  for_each_element(root, [](Node element, std::size_t /*depth*/) {
    if (tag(element).contains(':')) element.set_name(std::string(local_name(tag(element))).c_str());
  });
}

}  // namespace

std::string Record::label() const {
  if (id().empty()) return fmt::format("the {} at byte {}", tag_of(kind), offset);
  return fmt::format("{} {}", tag_of(kind), quote(id()));
}

std::optional<std::string_view> Record::binary(Node array) const {
  const Node element = array.child("binary");
  if (!element) return std::nullopt;
  const auto place = element.text().as_ullong(binaries.size());
  return place < binaries.size() ? binaries[place] : "";
}

void Record::note_flaws(Notes& notes) const {
  if (had_stray_bytes) notes.add(Flaw::stray_bytes, label());
  if (has_undefined_group) notes.add(Flaw::undefined_group, label());
  if (id().empty()) notes.add(Flaw::missing_id, label());
}

std::string base64_characters(std::string_view binary) {
  std::string characters;
  pugi::xml_document content;
  if ((binary.contains('<') || binary.contains('&')) &&
      content.load_buffer(binary.data(), binary.size(), pugi::parse_default | pugi::parse_fragment,
                          pugi::encoding_utf8)) {
    for (const Node part : content.children()) characters += part.value();
  } else {
    characters = binary;
  }
  std::erase_if(characters, [](char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; });
  return characters;
}

void RecordParser::gather_markup(const Piece& piece) {
  markup_.clear();
  const char* from = piece.text.begin();
  for (std::size_t place = 0; place < piece.binaries.size(); ++place) {
    markup_.append(from, piece.binaries[place].begin()).append(std::to_string(place));
    from = piece.binaries[place].end();
  }
  markup_.append(from, piece.text.end());
}

Result<void> RecordParser::check_strictly(std::uint64_t offset) {
  // One parser takes record after record, as the children of an element that never ends.
  if (!strict_) TRY(strict_.emplace(nullptr).feed("<records>", 0));
  Result<void> outcome = strict_->feed(markup_, offset);
  if (!outcome) strict_.reset();
  return outcome;
}

Result<Record> RecordParser::parse(const Piece& piece) {
  Record record{.kind = piece.record.value(),
                .offset = piece.offset,
                .length = piece.text.size(),
                .binaries = piece.binaries};
  gather_markup(piece);
  record.had_stray_bytes = TRY(decoder_.decode(markup_)) > 0;
  if (care_ == Care::strict || has_unusual_reference(markup_)) TRY(check_strictly(piece.offset));
  const pugi::xml_parse_result parsed = document_.load_buffer_inplace(
      markup_.data(), markup_.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!parsed) {
    return fail(kCorruptFile, "The {} at byte {} is malformed XML: {}.", tag_of(record.kind),
                piece.offset, parsed.description());
  }
  record.node = document_.document_element();
  if (piece.has_prefixed_tags) drop_prefixes(record.node);
  if (piece.has_group_refs) record.has_undefined_group = !TRY(groups_.expand(record.node));
  return record;
}

}  // namespace labport::mzml
