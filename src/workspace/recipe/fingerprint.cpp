// Recipes hold fingerprints, so a change to any number here needs a new version of their format.
#include "workspace/recipe/fingerprint.h"

#include <xxhash.h>

#include <bit>
#include <cmath>

namespace labport::workspace {
namespace {

std::uint64_t hash_text(std::string_view text, std::uint64_t seed) {
  return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

std::uint64_t hash_number(std::uint64_t number, std::uint64_t seed) {
  static_assert(std::endian::native == std::endian::little);
  return XXH3_64bits_withSeed(&number, sizeof(number), seed);
}

// The sign, the exponent and 12 bits of the mantissa. The offset keeps round values such as 2.5,
// which sums often miss by a hair, away from the edges between two results.
std::uint64_t leading_bits(double value) {
  constexpr std::uint64_t kOffset = 0x9E'3779'B97F;
  return (std::bit_cast<std::uint64_t>(value) + kOffset) >> 40U;
}

// To base 2, and straight between powers of 2. Unlike std::log2, it is the same on every system.
double rough_logarithm(double value) {
  int exponent = 0;
  const double mantissa = std::frexp(std::abs(value), &exponent);
  return exponent + (2 * mantissa);
}

// From 1 to 2, with either sign.
double weight_of(std::uint64_t hash) {
  const double size = 1 + std::ldexp(static_cast<double>(hash >> 12U), -52);
  return (hash & 1U) == 0 ? size : -size;
}

}  // namespace

std::optional<double> rounding_between(const Fingerprint& left, const Fingerprint& right) {
  if (left.rows != right.rows || left.digest != right.digest ||
      left.float_count != right.float_count) {
    return std::nullopt;
  }
  // The sums are themselves rounded. Errors under weights of either sign grow as a square root.
  const double own_rounding = std::abs(left.float_sum) * 1e-15;
  const double gap = std::max(0.0, std::abs(left.float_sum - right.float_sum) - own_rounding);
  return gap / std::sqrt(static_cast<double>(std::max<std::int64_t>(1, left.float_count)));
}

Fingerprinter::Fingerprinter(std::span<const std::string> column_names, Doubles doubles)
    : doubles_(doubles) {
  for (const std::string& name : column_names) column_seeds_.push_back(hash_text(name, 0));
}

void Fingerprinter::add_at(std::uint64_t place, const Cell& cell) {
  const std::uint64_t seed = place + cell.index();
  if (const auto* text = std::get_if<std::string_view>(&cell)) {
    row_hash_ += hash_text(*text, seed);
  } else if (const auto* integer = std::get_if<std::int64_t>(&cell)) {
    row_hash_ += hash_number(static_cast<std::uint64_t>(*integer), seed);
  } else if (const auto* flag = std::get_if<bool>(&cell)) {
    row_hash_ += hash_number(*flag ? 1 : 0, seed);
  } else if (const auto* real = std::get_if<double>(&cell)) {
    if (std::isnan(*real) || *real == 0) {  // Of either sign.
      row_hash_ += hash_text(*real == 0 ? "0" : "NaN", seed);
    } else if (doubles_ == Doubles::exact || std::isinf(*real)) {
      row_hash_ += hash_number(std::bit_cast<std::uint64_t>(*real), seed);
    } else {
      row_hash_ += hash_number(leading_bits(*real), seed);
      row_doubles_.push_back({.place = place, .logarithm = rough_logarithm(*real)});
    }
  }
}

void Fingerprinter::add_json_at(std::uint64_t place, const json::value& value) {
  if (const json::array* items = value.if_array()) {
    row_hash_ += hash_number(items->size(), place);
    for (std::uint64_t i = 0; const json::value& item : *items) {
      add_json_at(hash_number(i++, ~place), item);
    }
  } else if (const json::object* members = value.if_object()) {
    row_hash_ += hash_text("{}", place);
    for (const auto& [key, item] : *members) add_json_at(hash_text(key, ~place), item);
  } else if (value.is_string()) {
    add_at(place, value.get_string().subview());
  } else if (value.is_double()) {
    add_at(place, value.get_double());
  } else if (value.is_bool()) {
    add_at(place, value.get_bool());
  } else if (value.is_int64()) {
    add_at(place, value.get_int64());
  } else if (value.is_uint64()) {
    row_hash_ += hash_number(value.get_uint64(), place);
  }
}

void Fingerprinter::end_row() {
  // Hashed again, or else cells could move between rows unnoticed.
  const std::uint64_t row = hash_number(std::exchange(row_hash_, 0), 0);
  ++rows_;
  digest_ += row;
  ordered_digest_ = hash_number(row, ordered_digest_);
  for (const auto& [place, logarithm] : row_doubles_) {
    float_sum_ += static_cast<long double>(weight_of(hash_number(row, place))) * logarithm;
  }
  float_count_ += std::ssize(row_doubles_);
  row_doubles_.clear();
}

Fingerprint Fingerprinter::finish() const {
  return {.rows = rows_,
          .digest = fmt::format("{:016x}", digest_),
          .ordered_digest = fmt::format("{:016x}", ordered_digest_),
          .float_count = float_count_,
          .float_sum = static_cast<double>(float_sum_)};
}

}  // namespace labport::workspace
