// The layout of an entry's file, which only this library reads:
//
//   body       The arrays, each aligned. Then their directory, and then the names in it.
//   checksums  One for each block of the body.
//   Trailer
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

namespace labport::cache {

inline constexpr std::size_t kBlockBytes = 4096;
inline constexpr std::size_t kArrayAlignment = 16;

// What an array may hold. It must have no pointers, and should have no padding.
template <class T>
concept Plain = std::is_trivially_copyable_v<T> && alignof(T) <= kArrayAlignment;

struct DirectoryRow {
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
  std::uint64_t name_bytes = 0;
};

struct Trailer {
  std::array<char, 32> key_digest{};
  std::uint64_t salt = 0;  // Random, so that a block of another entry never passes as this one's.
  std::uint64_t body_bytes = 0;
  std::uint64_t directory_offset = 0;
  std::uint64_t array_count = 0;
  std::uint64_t checksum = 0;  // Of the trailer with zero here.
};

[[nodiscard]] constexpr std::uint64_t blocks_in(std::uint64_t bytes) {
  return (bytes + kBlockBytes - 1) / kBlockBytes;
}

[[nodiscard]] std::uint64_t block_checksum(std::string_view block, std::uint64_t salt,
                                           std::uint64_t number);
[[nodiscard]] std::uint64_t trailer_checksum(Trailer trailer);

// NOLINTBEGIN(*-reinterpret-cast): plain values as their bytes.
template <Plain T>
[[nodiscard]] std::string_view bytes_of(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}
template <Plain T>
[[nodiscard]] std::span<char> writable_bytes_of(std::span<T> values) {
  return {reinterpret_cast<char*>(values.data()), values.size_bytes()};
}
template <Plain T>
[[nodiscard]] std::span<const T> values_in(std::string_view aligned_bytes) {
  return {reinterpret_cast<const T*>(aligned_bytes.data()), aligned_bytes.size() / sizeof(T)};
}
// NOLINTEND(*-reinterpret-cast)

}  // namespace labport::cache
