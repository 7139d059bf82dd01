#include "mzml/batch/points_reader.h"

namespace labport::mzml {

Result<Result<Points>> PointsReader::read(std::size_t position) {
  if (const std::optional<Points> found = lookup_ ? lookup_->find(position) : std::nullopt) {
    return Result<Result<Points>>(std::in_place, *found);
  }
  if (!records_) records_ = TRY(RecordReader::open(file_, index_.shared_header(), options_));
  const Record record = TRY(records_->read(kind_, index_.location(kind_, position)));
  decoded_bytes_ += record.length;
  return Result<Result<Points>>(std::in_place, decoder_.decode(record));
}

}  // namespace labport::mzml
