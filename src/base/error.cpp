#include "base/error.h"

#include <cerrno>
#include <system_error>

#include "base/reasons.h"

namespace labport {

json::object error_envelope(const Error& error) {
  json::object data{{"reason", error.reason.id},
                    {"recovery", json::object{{"hint", error.reason.hint}}}};
  data.insert(error.context.begin(), error.context.end());
  return {{"code", std::to_underlying(error.reason.code)},
          {"message", error.message},
          {"data", std::move(data)}};
}

std::string error_text(const Error& error) {
  return fmt::format("Error: {}\n\nRecovery: {}\n\n(reason {}, code {})", error.message,
                     error.reason.hint, error.reason.id, std::to_underlying(error.reason.code));
}

std::unexpected<Error> fail_errno(std::string_view action) {
  const int code = errno;
  return fail(code == ENOSPC || code == EDQUOT || code == EFBIG ? kDiskFull : kIoError,
              "Could not {}: {}.", action, std::generic_category().message(code));
}

}  // namespace labport
