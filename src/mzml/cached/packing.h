// Values that own memory, as a flat array of a cache entry, and back.
//
// A struct is its members in order, so a new member is kept without more code. Strings and
// containers are led by their size. A class with private members offers them as packed_members().
#pragma once

#include <boost/pfr/core.hpp>
#include <cstring>
#include <optional>
#include <ranges>
#include <string>
#include <utility>

#include "base/bytes.h"
#include "cache/entry.h"
#include "cache/entry_writer.h"

namespace labport::mzml {

inline constexpr std::size_t kPackingBufferBytes = std::size_t{64} << 10U;

template <class T>
concept PacksAsOptional = std::same_as<T, std::optional<typename T::value_type>>;
template <class T>
concept PacksAsPair = requires(T value) { value.second; };
template <class T>
concept PacksAsMembers = requires(T value) { value.packed_members(); };

// Writes one array, which is complete after finish().
class Packer {
 public:
  Packer(cache::EntryWriter& writer, std::string_view array) : writer_(writer) {
    writer.begin_array(array);
  }

  void finish() { flush(); }

  template <class T>
  void pack(const T& value) {
    if constexpr (std::convertible_to<T, std::string_view>) {
      const std::string_view text = value;
      pack(text.size());
      put(text);
    } else if constexpr (PacksAsOptional<T>) {
      pack(value.has_value());
      if (value) pack(*value);
    } else if constexpr (std::ranges::range<T>) {
      pack(std::size_t{value.size()});
      for (const auto& item : value) pack(item);
    } else if constexpr (PacksAsPair<T>) {
      pack(value.first);
      pack(value.second);
    } else if constexpr (PacksAsMembers<T>) {
      pack(value.packed_members());
    } else if constexpr (std::is_aggregate_v<T>) {
      boost::pfr::for_each_field(value, [this](const auto& member) { this->pack(member); });
    } else {
      put(cache::bytes_of<T>({&value, 1}));
    }
  }

 private:
  void put(std::string_view bytes) {
    if (bytes.size() > buffer_.size() - used_) [[unlikely]] {
      flush();
      writer_.append(bytes);
      return;
    }
    std::memcpy(buffer_.subspan(used_).data(), bytes.data(), bytes.size());
    used_ += bytes.size();
  }

  void flush() { writer_.append(buffer_.first(std::exchange(used_, 0))); }

  cache::EntryWriter& writer_;
  Scratch scratch_;
  std::span<char> buffer_ = scratch_.room(kPackingBufferBytes);
  std::size_t used_ = 0;
};

// Reads what a Packer wrote, into values that must be as default-constructed. After a failure,
// which marks the entry as damaged, it gives empty values.
class Unpacker {
 public:
  Unpacker(const cache::Entry& entry, std::string_view array)
      : entry_(entry), array_(entry.array<char>(array)) {}

  template <class T>
  void unpack(T& value) {
    if constexpr (std::same_as<T, std::string>) {
      value = next_text();
    } else if constexpr (PacksAsOptional<T>) {
      if (next<bool>()) unpack(value.emplace());
    } else if constexpr (requires { typename T::mapped_type; }) {
      for (std::size_t left = next_size(); left > 0; --left) {
        value.insert(next<std::pair<typename T::key_type, typename T::mapped_type>>());
      }
    } else if constexpr (std::ranges::range<T>) {
      for (std::size_t left = next_size(); left > 0; --left) unpack(value.emplace_back());
    } else if constexpr (PacksAsPair<T>) {
      unpack(value.first);
      unpack(value.second);
    } else if constexpr (PacksAsMembers<T>) {
      unpack(value.packed_members());
    } else if constexpr (std::is_aggregate_v<T>) {
      boost::pfr::for_each_field(value, [this](auto& member) { this->unpack(member); });
    } else if (const std::string_view bytes = take(sizeof(T)); !bytes.empty()) {
      value = load<T>(bytes, 0);
    }
  }

  template <class T>
  [[nodiscard]] T next() {
    T value{};
    unpack(value);
    return value;
  }

  // It lasts until the next call.
  [[nodiscard]] std::string_view next_text() { return take(next_size()); }

  // A count of things that follow, each of at least one byte.
  [[nodiscard]] std::size_t next_size() {
    const auto size = next<std::size_t>();
    if (array_ && size <= array_->size() - offset_) return size;
    give_up();
    return 0;
  }

 private:
  std::string_view take(std::size_t size) {
    if (size > unread_.size() && !refill(size)) [[unlikely]] {
      return {};
    }
    const std::string_view taken = unread_.substr(0, size);
    unread_.remove_prefix(size);
    offset_ += size;
    return taken;
  }

  [[nodiscard]] bool refill(std::size_t at_least);
  void give_up();

  const cache::Entry& entry_;
  Result<cache::Array<char>> array_;
  Scratch scratch_;
  std::string_view unread_;  // In scratch_.
  std::size_t offset_ = 0;   // Of unread_, in the array.
};

}  // namespace labport::mzml
