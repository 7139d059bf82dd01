#include "mzml/xml/record.h"

#include "base/text.h"
#include "mzml/reasons.h"
#include "mzml/xml/plain_markup.h"

namespace labport::mzml {
namespace {

void drop_prefixes(Node root) {
  for_each_element(root, [](Node element, std::size_t /*depth*/) {
    if (tag(element).contains(':')) element.set_name(std::string(local_name(tag(element))).c_str());
  });
}

}  // namespace

void gather_markup(const Piece& piece, std::string& markup) {
  markup.clear();
  const char* from = piece.text.begin();
  std::size_t place = 0;
  for (const std::string_view binary : piece.binaries) {
    markup.append(from, binary.begin()).append(std::to_string(place++));
    from = binary.end();
  }
  markup.append(from, piece.text.end());
}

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

Result<void> RecordParser::check_with_expat(const Piece& piece) {
  std::string markup;
  gather_markup(piece, markup);
  TRY(decoder_.decode(markup));
  // One parser takes record after record, as the children of an element that never ends.
  if (!expat_) TRY(expat_.emplace(nullptr).feed("<records>", 0));
  Result<void> outcome = expat_->feed(markup, piece.offset);
  if (!outcome) expat_.reset();
  return outcome;
}

Result<Record> RecordParser::parse(const Piece& piece) {
  Record record{.kind = piece.record.value(),
                .offset = piece.offset,
                .length = piece.text.size(),
                .binaries = piece.binaries};
  gather_markup(piece, markup_);
  record.had_stray_bytes = TRY(decoder_.decode(markup_)) > 0;
  const bool strict = care_ == Care::strict;
  const bool suspect = has_unusual_reference(markup_) ||
                       (strict && !(piece.has_only_elements && has_plain_characters(markup_)));
  const pugi::xml_parse_result parsed = document_.load_buffer_inplace(
      markup_.data(), markup_.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!parsed) {
    return fail(kCorruptFile, "The {} at byte {} is malformed XML: {}.", tag_of(record.kind),
                piece.offset, parsed.description());
  }
  record.node = document_.document_element();
  if (suspect || (strict && !has_plain_attributes(record.node))) TRY(check_with_expat(piece));
  if (piece.has_prefixed_tags) drop_prefixes(record.node);
  if (piece.has_group_refs) record.has_undefined_group = !TRY(groups_.expand(record.node));
  return record;
}

std::optional<std::size_t> RecordParser::place_in_markup(const char* value) const {
  const std::string_view markup = markup_;
  const std::less before;
  if (before(value, markup.begin()) || !before(value, markup.end())) return std::nullopt;
  return value - markup.begin();
}

}  // namespace labport::mzml
