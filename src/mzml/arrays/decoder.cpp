#include "mzml/arrays/decoder.h"

#include <libdeflate.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/base64.h"
#include "base/json_reflection.h"
#include "mzml/arrays/numpress.h"
#include "mzml/arrays/transforms.h"
#include "mzml/reasons.h"

namespace labport::mzml {
namespace {

// The most that the compressor can have been given for `count` values.
std::size_t max_inflated_bytes(const ArrayFormat& format, std::size_t count) {
  constexpr std::size_t kLongString = std::size_t{64} << 10U;
  const std::size_t width = width_of(format.dtype);
  if (is_numpress(format.transform)) return numpress_max_bytes(count);
  if (format.transform == Transform::dictionary) return dictionary_max_bytes(count, width);
  return count * (format.dtype == Dtype::string ? kLongString : width);
}

Result<ArrayValues> to_strings(std::string_view bytes) {
  if (!bytes.ends_with('\0')) return fail(kDecodeError, "its last string has no end");
  const auto count = static_cast<std::size_t>(std::ranges::count(bytes, '\0'));
  return ArrayValues{.dtype = Dtype::string, .size = count, .bytes = bytes};
}

// No measurement lies outside the range of 32-bit floats. Integers read as 64-bit floats do: they
// come out subnormal or NaN.
Result<void> check_plausible_floats(const ArrayValues& values) {
  using Limits = std::numeric_limits<float>;
  for (std::size_t i = 0; i < values.size; ++i) {
    const double size = std::abs(values.number(i));
    if (size == 0 || (size >= Limits::denorm_min() && size <= Limits::max())) continue;
    return fail(kDecodeError,
                "it states no data type, and as a 64-bit float its value {} would be {}", i,
                values.number(i));
  }
  return {};
}

}  // namespace

void ArrayDecoder::Free::operator()(libdeflate_decompressor* decompressor) const {
  libdeflate_free_decompressor(decompressor);
}

void ArrayDecoder::Free::operator()(ZSTD_DCtx_s* context) const { ZSTD_freeDCtx(context); }

ArrayDecoder::Inflated ArrayDecoder::inflate_zlib(std::string_view bytes, std::size_t limit) {
  constexpr std::size_t kBestDeflateRatio = 1032;
  if (!zlib_) zlib_.reset(libdeflate_alloc_decompressor());
  if (!zlib_) throw std::bad_alloc();
  const std::span<char> room = inflated_.room(std::min(limit, bytes.size() * kBestDeflateRatio));
  std::size_t size = 0;
  const libdeflate_result status = libdeflate_zlib_decompress(
      zlib_.get(), bytes.data(), bytes.size(), room.data(), room.size(), &size);
  if (status == LIBDEFLATE_INSUFFICIENT_SPACE) return std::nullopt;
  if (status != LIBDEFLATE_SUCCESS) return fail(kDecodeError, "its zlib data is damaged");
  return std::string_view(room.data(), size);
}

ArrayDecoder::Inflated ArrayDecoder::inflate_zstd(std::string_view bytes, std::size_t limit) {
  if (!zstd_) zstd_.reset(ZSTD_createDCtx());
  if (!zstd_) throw std::bad_alloc();
  const std::span<char> room = inflated_.room(limit);
  const std::size_t size =
      ZSTD_decompressDCtx(zstd_.get(), room.data(), room.size(), bytes.data(), bytes.size());
  if (ZSTD_getErrorCode(size) == ZSTD_error_dstSize_tooSmall) return std::nullopt;
  if (ZSTD_isError(size) != 0) return fail(kDecodeError, "its zstd data is damaged");
  return std::string_view(room.data(), size);
}

Result<ArrayValues> ArrayDecoder::to_values(std::string_view bytes, const ArrayFormat& format,
                                            std::optional<std::uint64_t> declared) {
  if (bytes.empty()) return ArrayValues{.dtype = format.dtype};
  if (format.dtype == Dtype::string) {
    if (format.transform == Transform::none) return to_strings(bytes);
    return fail(kUnsupportedCodec, "its codec is for numbers, but it holds strings");
  }
  const std::size_t width = width_of(format.dtype);
  const std::size_t max_count = declared.value_or(max_bytes_ / width);
  if (is_numpress(format.transform)) {
    const std::span<char> room =
        transformed_.room(std::min(max_count, numpress_max_values(bytes.size())) * width);
    const std::size_t count = TRY(decode_numpress(format.transform, bytes, room));
    // The caller refuses a count that did not fit.
    return ArrayValues{.size = count, .bytes = {room.data(), std::min(count, max_count) * width}};
  }
  if (format.transform == Transform::dictionary) {
    bytes = TRY(expand_dictionary(bytes, width, declared, max_count, transformed_));
  } else if (bytes.size() % width != 0) {
    return fail(kArrayLengthMismatch, "its {} bytes are no whole number of {} values", bytes.size(),
                enum_name(format.dtype));
  } else if (format.transform == Transform::shuffle) {
    bytes = unshuffle(bytes, width, transformed_);
  } else if (format.transform != Transform::none) {
    bytes = TRY(undo_prediction(bytes, format, transformed_));
  }
  return ArrayValues{.dtype = format.dtype, .size = bytes.size() / width, .bytes = bytes};
}

Result<ArrayValues> ArrayDecoder::decode(std::string_view binary, const ArrayFormat& format,
                                         std::optional<std::uint64_t> declared) {
  const std::size_t width = std::max<std::size_t>(width_of(format.dtype), 1);
  const auto too_large = [&] {
    return fail(kArrayTooLarge, "it has more than {} bytes", max_bytes_);
  };
  if (declared > max_bytes_ / width) return too_large();

  std::optional<std::string_view> bytes = from_base64(binary, from_base64_);
  if (!bytes) bytes = from_base64(base64_characters(binary), from_base64_);
  if (!bytes) return fail(kDecodeError, "its text is not base64");
  if (!bytes->empty() && format.transform == Transform::unsupported) {
    return fail(kUnsupportedCodec, "it is grid-encoded, or its terms contradict each other");
  }

  if (!bytes->empty() && format.compressor != Compressor::none) {
    const std::size_t needed = declared ? max_inflated_bytes(format, *declared) : max_bytes_;
    const std::size_t limit = std::min(needed, max_bytes_);
    bytes = TRY(format.compressor == Compressor::zlib ? inflate_zlib(*bytes, limit)
                                                      : inflate_zstd(*bytes, limit));
    if (!bytes && (!declared || needed > limit)) return too_large();
    if (!bytes) {
      return fail(kArrayLengthMismatch, "it inflates past its declared {} {} values", *declared,
                  enum_name(format.dtype));
    }
  }

  const ArrayValues values = TRY(to_values(*bytes, format, declared));
  if (declared && values.size != *declared) {
    return fail(kArrayLengthMismatch, "it declares {} {} values but holds {}", *declared,
                enum_name(format.dtype), values.size);
  }
  if (values.size > max_bytes_ / width) return too_large();
  if (format.encoding == MsTerm::none && !is_numpress(format.transform)) {
    TRY(check_plausible_floats(values));
  }
  return values;
}

Result<ArrayValues> ArrayDecoder::decode(const Record& record, Node array) {
  const ArrayFormat format = ArrayFormat::of(array);
  const std::optional<std::string_view> binary = record.binary(array);
  Result<ArrayValues> values = binary ? decode(*binary, format, declared_length(record.node, array))
                                      : fail(kDecodeError, "it has no <binary> element");
  // The missing group may have named the codec or the type, and a guess could pass every check.
  if (record.has_undefined_group && !array.child("referenceableParamGroupRef").empty() &&
      (format.encoding == MsTerm::none || format.compression == MsTerm::none)) {
    values = fail(kDecodeError, "its format may be in a parameter group that is not defined");
  }
  if (values) return values;
  const auto arrays = record.arrays();
  const auto index = std::distance(arrays.begin(), std::find(arrays.begin(), arrays.end(), array));
  const std::string_view name =
      format.type == MsTerm::none ? "untyped" : attribute(find_term(array, format.type), "name");
  return fail(values.error().reason, "Array {} ({}) of {} cannot be read: {}.", index, name,
              record.label(), values.error().message);
}

}  // namespace labport::mzml
