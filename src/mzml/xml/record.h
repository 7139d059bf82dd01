#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "mzml/notes.h"
#include "mzml/record_kind.h"
#include "mzml/xml/nodes.h"
#include "mzml/xml/param_groups.h"
#include "mzml/xml/scanner.h"
#include "mzml/xml/strict_parser.h"
#include "mzml/xml/text_decoder.h"

namespace labport::mzml {

// One spectrum or chromatogram, with its parameter groups expanded and its arrays still encoded.
// It is a view, which lasts until its parser or scanner moves on.
struct Record {
  RecordKind kind{};
  std::uint64_t offset = 0;
  std::size_t length = 0;
  Node node;
  std::span<const std::string_view> binaries;
  // Records from one Layouts that have the same number are one tree, holding other values.
  std::optional<std::size_t> layout;
  bool had_stray_bytes = false;
  bool has_undefined_group = false;

  [[nodiscard]] std::string_view id() const { return attribute(node, "id"); }

  // Such as `spectrum "scan=3"`, for messages.
  [[nodiscard]] std::string label() const;

  // Its <binaryDataArray> elements.
  [[nodiscard]] auto arrays() const {
    return node.child("binaryDataArrayList").children("binaryDataArray");
  }

  // The content of an array's <binary> as written, or nothing if it has no such element.
  [[nodiscard]] std::optional<std::string_view> binary(Node array) const;

  // Adds the flaws that parsing found.
  void note_flaws(Notes& notes) const;
};

// Sets `markup` to a record's text, each <binary> holding its place in Piece::binaries as its data.
void gather_markup(const Piece& piece, std::string& markup);

// The characters that the content of a <binary> stands for, without white space: comments, CDATA
// and character references are legal there, if rare.
[[nodiscard]] std::string base64_characters(std::string_view binary);

// Parses records with pugixml, which gets their markup but not their array text. It reuses its
// buffers. Use from one thread at a time.
class RecordParser {
 public:
  enum class Care : std::uint8_t {
    whole,   // Refuses what would give a wrong value.
    strict,  // Refuses all that is not well-formed XML.
  };

  // `groups` must outlive the parser.
  RecordParser(std::string encoding, const ParamGroups& groups, Care care = Care::whole)
      : decoder_(std::move(encoding)), groups_(groups), care_(care) {}

  [[nodiscard]] Result<Record> parse(const Piece& piece);

  // Where a value in the last record's tree begins in its markup, if that is ASCII. Nothing for a
  // value from elsewhere, such as a parameter group.
  [[nodiscard]] std::optional<std::size_t> place_in_markup(const char* value) const;

 private:
  [[nodiscard]] Result<void> check_with_expat(const Piece& piece);

  TextDecoder decoder_;
  const ParamGroups& groups_;
  Care care_;
  std::string markup_;  // document_ points into it.
  pugi::xml_document document_;
  std::optional<StrictParser> expat_;
};

}  // namespace labport::mzml
