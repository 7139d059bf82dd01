// Which addresses a caller's URL may lead to. These functions decide; none touches the network.
#pragma once

#include <sys/socket.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace labport::net {

// An IPv6 address, or an IPv4 address in its mapped form.
using Address = std::array<std::uint8_t, 16>;

// Nothing unless `text` is an address in standard notation, with or without brackets.
[[nodiscard]] std::optional<Address> parse_address(std::string_view text);
[[nodiscard]] std::optional<Address> address_of(const sockaddr& socket_address);

// False for loopback, private, link-local, shared, multicast and reserved addresses, and for IPv6
// addresses that wrap such an IPv4 address.
[[nodiscard]] bool is_public(const Address& address);

// `host` is a name in lower case, or an address.
[[nodiscard]] bool is_loopback_host(std::string_view host);

// Names that mean this machine or its cloud's metadata service, whatever they resolve to.
[[nodiscard]] bool is_private_name(std::string_view host);

}  // namespace labport::net
