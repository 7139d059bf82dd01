// Expected failures, as values.
//
// Every failure has a Reason, which programs match on and which therefore never changes, and a
// message with the particulars. Exceptions are left to bugs and exhausted memory.
#pragma once

#include <fmt/format.h>

#include <boost/json/object.hpp>
#include <expected>
#include <string>
#include <string_view>
#include <utility>

namespace labport {

namespace json = boost::json;

// The JSON-RPC number under which a reason travels.
enum class ErrorCode : std::int16_t {
  unavailable = -32000,
  not_found = -32001,
  conflict = -32002,
  overloaded = -32003,
  timeout = -32004,
  forbidden = -32005,
  unauthorized = -32006,
  validation = -32007,
  configuration = -32008,
  database = -32010,
  cancelled = -32011,
  invalid_params = -32602,
  internal = -32603,
};

struct Reason {
  std::string_view id;
  ErrorCode code;
  std::string_view hint;  // What the caller should do next.
};

struct Error {
  Reason reason;
  std::string message;
  json::object context;  // Further keys of the envelope's `data`.

  [[nodiscard]] bool is(const Reason& other) const { return reason.id == other.id; }
};

template <class T>
using Result = std::expected<T, Error>;

template <class... Args>
[[nodiscard]] std::unexpected<Error> fail(const Reason& reason, fmt::format_string<Args...> format,
                                          Args&&... args) {
  return std::unexpected(
      Error{.reason = reason, .message = fmt::format(format, std::forward<Args>(args)...)});
}

// `{code, message, data: {reason, recovery: {hint}, ...context}}`, the one wire form of an error.
[[nodiscard]] json::object error_envelope(const Error& error);

// The message, hint and reason, for readers that see no structured content.
[[nodiscard]] std::string error_text(const Error& error);

// Describes the current `errno` as the failure of `action`, such as "read run.mzML".
[[nodiscard]] std::unexpected<Error> fail_errno(std::string_view action);

// Yields the value of a Result, or returns its error from the enclosing function.
#define TRY(...)                                             \
  __extension__({                                            \
    auto try_result = (__VA_ARGS__);                         \
    if (!try_result) [[unlikely]] {                          \
      return std::unexpected(std::move(try_result).error()); \
    }                                                        \
    *std::move(try_result);                                  \
  })

}  // namespace labport
