#pragma once

#include <exception>
#include <new>

#include "base/error.h"
#include "base/reasons.h"

namespace labport {

// The Result that `body` returns, with an exception turned into `internal_error`. For the top of a
// thread or a call, where an exception would end the process.
template <class Body>
[[nodiscard]] auto catching(const Body& body) -> decltype(body()) {
  try {
    return body();
  } catch (const std::bad_alloc&) {
    return fail(kInternalError, "The machine ran out of memory.");
  } catch (const std::exception& exception) {
    return fail(kInternalError, "Unexpected failure: {}.", exception.what());
  }
}

}  // namespace labport
