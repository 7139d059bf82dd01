#include "net/address.h"

#include <arpa/inet.h>
#include <netinet/in.h>

#include <algorithm>
#include <cstring>
#include <string>

namespace labport::net {
namespace {

constexpr std::size_t kV4Offset = 12;
constexpr Address kMappedPrefix{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};

struct Range {
  Address first;
  std::size_t bits;

  // Whether it holds the address that begins at `offset`.
  [[nodiscard]] bool holds(const Address& address, std::size_t offset = 0) const {
    for (std::size_t bit = 0; bit < bits; ++bit) {
      const unsigned differing = address.at(offset + (bit / 8)) ^ first.at(bit / 8);
      if ((differing & (0x80U >> (bit % 8))) != 0) return false;
    }
    return true;
  }
};

constexpr Range kMapped{kMappedPrefix, 96};
constexpr Range kNat64{{0x00, 0x64, 0xff, 0x9b}, 96};
constexpr Range kSixToFour{{0x20, 0x02}, 16};
constexpr Range kTeredo{{0x20, 0x01}, 32};
constexpr Range kGlobalUnicast{{0x20}, 3};
constexpr Range kLoopbackV4{{127}, 8};
constexpr std::array kPrivateV4{
    Range{{0}, 8},         Range{{10}, 8},       Range{{100, 64}, 10},   kLoopbackV4,
    Range{{169, 254}, 16}, Range{{172, 16}, 12}, Range{{192, 0, 0}, 24}, Range{{192, 168}, 16},
    Range{{198, 18}, 15},  Range{{224}, 3}};

bool is_public_v4(const Address& address, std::size_t offset) {
  return std::ranges::none_of(kPrivateV4,
                              [&](const Range& range) { return range.holds(address, offset); });
}

}  // namespace

std::optional<Address> parse_address(std::string_view text) {
  if (text.contains('\0')) return std::nullopt;
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  const std::string terminated(text);
  Address address = kMappedPrefix;
  if (::inet_pton(AF_INET, terminated.c_str(), &address[kV4Offset]) == 1) return address;
  if (::inet_pton(AF_INET6, terminated.c_str(), address.data()) == 1) return address;
  return std::nullopt;
}

std::optional<Address> address_of(const sockaddr& socket_address) {
  Address address = kMappedPrefix;
  // NOLINTBEGIN(*-reinterpret-cast): the socket API's way of being polymorphic.
  if (socket_address.sa_family == AF_INET) {
    const in_addr& bytes = reinterpret_cast<const sockaddr_in&>(socket_address).sin_addr;
    std::memcpy(&address[kV4Offset], &bytes, sizeof bytes);
  } else if (socket_address.sa_family == AF_INET6) {
    const in6_addr& bytes = reinterpret_cast<const sockaddr_in6&>(socket_address).sin6_addr;
    std::memcpy(address.data(), &bytes, sizeof bytes);
  } else {
    return std::nullopt;
  }
  // NOLINTEND(*-reinterpret-cast)
  return address;
}

bool is_public(const Address& address) {
  if (kMapped.holds(address) || kNat64.holds(address)) return is_public_v4(address, kV4Offset);
  if (kSixToFour.holds(address)) return is_public_v4(address, 2);
  return kGlobalUnicast.holds(address) && !kTeredo.holds(address);
}

bool is_loopback_host(std::string_view host) {
  const std::optional<Address> address = parse_address(host);
  if (!address) return host == "localhost";
  if (kMapped.holds(*address)) return kLoopbackV4.holds(*address, kV4Offset);
  return address == parse_address("::1");
}

bool is_private_name(std::string_view host) {
  if (host.ends_with('.')) host.remove_suffix(1);
  return host == "localhost" || host.ends_with(".localhost") ||
         host == "metadata.google.internal" || host == "metadata.internal";
}

}  // namespace labport::net
