#include "mzml/record_reader.h"

#include "base/reasons.h"
#include "base/text.h"

namespace labport::mzml {

Result<std::unique_ptr<RecordReader>> RecordReader::open(const SourceFile& file,
                                                         std::shared_ptr<const Header> header,
                                                         const ReadOptions& options) {
  std::unique_ptr<ByteStream> stream = TRY(header->storage.open(file));
  return std::make_unique<RecordReader>(std::move(stream), std::move(header), options);
}

RecordReader::RecordReader(std::unique_ptr<ByteStream> stream, std::shared_ptr<const Header> header,
                           const ReadOptions& options)
    : stream_(std::move(stream)),
      header_(std::move(header)),
      scanner_(*stream_, 0, options),
      parser_(header_->storage.encoding, header_->groups.value()) {}

Result<Record> RecordReader::read(RecordKind kind, const RecordPlace& place) {
  TRY(scanner_.seek(place.offset, std::min<std::size_t>(place.length, kMebibyte)));
  Piece piece = TRY(scanner_.next());
  // A gzip member can begin with the indentation ahead of its record.
  if (!piece.record && trim(piece.text).empty()) piece = TRY(scanner_.next());
  if (piece.record == kind) {
    const Record record = TRY(parser_.parse(piece));
    if (record.id() == place.id) return record;
  }
  return fail(kFileChanged, "The {} {} is no longer at byte {}.", tag_of(kind), quote(place.id),
              place.offset);
}

}  // namespace labport::mzml
