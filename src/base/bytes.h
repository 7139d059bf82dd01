// Raw bytes: views for C libraries, and a buffer that is cheap to reuse.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>

namespace labport {

// NOLINTBEGIN(*-reinterpret-cast): the one place where char and unsigned char meet.
[[nodiscard]] inline std::span<const unsigned char> as_octets(std::string_view bytes) {
  return {reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size()};
}
[[nodiscard]] inline unsigned char* as_writable_octets(char* bytes) {
  return reinterpret_cast<unsigned char*>(bytes);
}
// NOLINTEND(*-reinterpret-cast)

// The `index`th value of type T in `bytes`, which need no alignment.
template <class T>
[[nodiscard]] T load(std::string_view bytes, std::size_t index) {
  T value;
  std::memcpy(&value, &bytes[index * sizeof(T)], sizeof(T));
  return value;
}

template <class T>
void store(std::span<char> bytes, std::size_t index, T value) {
  std::memcpy(&bytes[index * sizeof(T)], &value, sizeof(T));
}

[[nodiscard]] constexpr std::uint8_t one_if(bool condition) { return condition ? 1 : 0; }

// Whether `accepts` gives 1 for every byte. If it has no branch (join its cases with one_if and |),
// the compiler turns the blocks of fixed size into vector instructions.
template <class Accepts>
[[nodiscard]] bool all_bytes(std::string_view bytes, const Accepts& accepts) {
  const auto all_of = [&](auto block) {
    std::uint8_t accepted = 0;
    for (const std::uint8_t byte : block) accepted += static_cast<std::uint8_t>(accepts(byte));
    return accepted == block.size();
  };
  constexpr std::size_t kBlock = 240;
  std::span<const unsigned char> rest = as_octets(bytes);
  for (; rest.size() >= kBlock; rest = rest.subspan(kBlock)) {
    if (!all_of(rest.first<kBlock>())) return false;
  }
  return all_of(rest);
}

// Scratch space. It is never initialised, so room that nothing writes to costs no memory.
class Scratch {
 public:
  // At least `size` bytes. Earlier contents and views are lost.
  [[nodiscard]] std::span<char> room(std::size_t size) {
    if (size > capacity_ || !bytes_) {
      capacity_ = std::max(size, capacity_ + (capacity_ / 2));
      bytes_.reset();
      bytes_ = std::make_unique_for_overwrite<char[]>(capacity_);  // NOLINT(*-avoid-c-arrays)
    }
    return {bytes_.get(), size};
  }

 private:
  std::unique_ptr<char[]> bytes_;  // NOLINT(*-avoid-c-arrays)
  std::size_t capacity_ = 0;
};

}  // namespace labport
