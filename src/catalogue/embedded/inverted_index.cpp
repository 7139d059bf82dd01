#include "catalogue/embedded/inverted_index.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <ranges>

#include "base/json.h"
#include "catalogue/reasons.h"

namespace labport::catalogue {
namespace {

static_assert(std::endian::native == std::endian::little);
constexpr std::uint64_t kSignBit = std::uint64_t{1} << 63U;

}  // namespace

std::string key_of_rank(std::int64_t rank) {
  const auto bytes = std::bit_cast<std::array<char, sizeof rank>>(
      std::byteswap(static_cast<std::uint64_t>(rank) ^ kSignBit));
  return {bytes.begin(), bytes.end()};
}

std::int64_t rank_of_key(std::string_view key) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, key.data(), std::min(key.size(), sizeof bits));
  return static_cast<std::int64_t>(std::byteswap(bits) ^ kSignBit);
}

std::size_t Postings::first_not_less(std::string_view wanted) const {
  const auto positions =
      std::views::iota(std::uint32_t{0}, static_cast<std::uint32_t>(key_count()));
  const auto found = std::ranges::partition_point(
      positions, [&](std::size_t position) { return key(position) < wanted; });
  return static_cast<std::size_t>(found - positions.begin());
}

bool Postings::has(std::string_view wanted) const {
  const std::size_t position = first_not_less(wanted);
  return position < key_count() && key(position) == wanted;
}

Result<void> check_searchable(const Field& field) {
  const auto refuse = [&](std::string_view what) {
    return fail(kUnsupportedQuery,
                "{} has {}, which needs OpenSearch: use `labport catalogue push`.", field.name,
                what);
  };
  if (field.kind == FieldKind::other) return refuse("the type " + field.type);
  if (field.options.contains("normalizer")) return refuse("a normalizer");
  if (string_at(field.options, "analyzer").value_or("standard") != "standard") {
    return refuse("an analyzer of its own");
  }
  const std::string_view formats = string_at(field.options, "format").value_or("");
  for (const auto part : std::views::split(formats, std::string_view("||"))) {
    std::string_view format(part);
    if (format.starts_with("strict_")) format.remove_prefix(std::string_view("strict_").size());
    if (!format.starts_with("date") && !format.starts_with("epoch_") &&
        !format.starts_with("yyyy-MM-dd") && !format.starts_with("uuuu-MM-dd") &&
        format != "yyyy" && format != "yyyy-MM" && !format.starts_with("year")) {
      return refuse(fmt::format("the date format {}", format));
    }
  }
  for (const Field* at = &field; at != nullptr; at = at->parent) {
    if (member(at->options, "enabled") != false) continue;
    return fail(kUnsupportedQuery, "The mapping leaves {} out of the index.", at->name);
  }
  return {};
}

}  // namespace labport::catalogue
