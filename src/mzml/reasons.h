// The reasons that reading mzML can give.
#pragma once

#include "base/error.h"

namespace labport::mzml {

inline constexpr Reason kNotMzml{
    .id = "not_mzml",
    .code = ErrorCode::validation,
    .hint = "Name a file from list_files. Convert other formats to mzML first, as with msconvert."};

inline constexpr Reason kTruncatedFile{
    .id = "truncated_file",
    .code = ErrorCode::validation,
    .hint = "Wait if the file is still being written; otherwise copy or convert it again."};

inline constexpr Reason kCorruptFile{
    .id = "corrupt_file",
    .code = ErrorCode::validation,
    .hint = "Copy or convert the file again. validate_file reports what precedes the damage."};

inline constexpr Reason kDtdNotSupported{
    .id = "dtd_not_supported",
    .code = ErrorCode::validation,
    .hint = "Write the values out in the file: labport takes nothing from a DTD."};

inline constexpr Reason kRecordTooLarge{
    .id = "record_too_large",
    .code = ErrorCode::validation,
    .hint = "Check the file with validate_file, or raise LABPORT_MAX_RECORD_BYTES."};

inline constexpr Reason kRecordNotFound{
    .id = "record_not_found",
    .code = ErrorCode::not_found,
    .hint = "Pass a whole id, exactly as find_spectra or list_chromatograms gives it."};

inline constexpr Reason kDuplicateId{
    .id = "duplicate_id",
    .code = ErrorCode::validation,
    .hint = "Read those records with the position argument of get_spectrum or get_chromatogram."};

inline constexpr Reason kArrayNotFound{
    .id = "array_not_found",
    .code = ErrorCode::not_found,
    .hint = "See the record's arrays in its metadata, and read one with get_array."};

inline constexpr Reason kArrayLengthMismatch{
    .id = "array_length_mismatch",
    .code = ErrorCode::validation,
    .hint = "The array's declared type or length is wrong. Convert the file again."};

inline constexpr Reason kArrayTooLarge{
    .id = "array_too_large",
    .code = ErrorCode::validation,
    .hint = "Export the record with export_records, or raise LABPORT_MAX_ARRAY_BYTES."};

inline constexpr Reason kDecodeError{
    .id = "decode_error",
    .code = ErrorCode::validation,
    .hint = "Run validate_file with decode_binary to find every damaged array."};

inline constexpr Reason kUnsupportedCodec{
    .id = "unsupported_codec",
    .code = ErrorCode::validation,
    .hint = "Convert the file again with zlib, or export the encoded record with export_records."};

inline constexpr Reason kUnusablePoints{.id = "unusable_points",
                                        .code = ErrorCode::validation,
                                        .hint = "Read each array as it is stored with get_array."};

inline constexpr Reason kUnknownTimeUnit{.id = "unknown_time_unit",
                                         .code = ErrorCode::validation,
                                         .hint = "Read the times unconverted with get_array."};

inline constexpr Reason kExportTooLarge{
    .id = "export_too_large",
    .code = ErrorCode::validation,
    .hint = "Export fewer records at a time, or raise LABPORT_MAX_EXPORT_BYTES."};

inline constexpr Reason kExportNotFound{.id = "export_not_found",
                                        .code = ErrorCode::not_found,
                                        .hint = "Pass an artifact_id from export_records."};

}  // namespace labport::mzml
