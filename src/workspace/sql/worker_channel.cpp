#include "workspace/sql/worker_channel.h"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <boost/json/parse.hpp>
#include <cerrno>

#include "base/bytes.h"
#include "base/json.h"
#include "base/platform.h"
#include "base/reasons.h"
#include "db/reasons.h"
#include "stats/reasons.h"
#include "tables/reasons.h"
#include "workspace/reasons.h"

namespace labport::workspace {
namespace {

// Those that can arise in a worker.
constexpr std::array kReasons{kInvalidArguments,
                              kInvalidSetting,
                              kBadEncoding,
                              kIoError,
                              kDiskFull,
                              db::kEngineMissing,
                              db::kQueryFailed,
                              db::kOutOfMemory,
                              db::kSpillFull,
                              stats::kCannotAnalyze,
                              stats::kAnalysisTooLarge,
                              tables::kUnsupportedTable,
                              tables::kBadTable,
                              tables::kSheetNotFound,
                              tables::kTooManyColumns,
                              tables::kTableTooLarge,
                              tables::kTooLargeForXlsx,
                              kCannotExport,
                              kSqlRejected,
                              kWorkspaceFull,
                              kCannotPlot,
                              kPlotTooLarge};

std::unexpected<Error> gone() { return fail(kWorkerDied, "The SQL worker ended unexpectedly."); }

Result<void> await(int socket, Deadline deadline) {
  for (pollfd readable{.fd = socket, .events = POLLIN}; readable.revents == 0;) {
    const auto left =
        std::chrono::ceil<std::chrono::milliseconds>(deadline - Deadline::clock::now());
    if (left.count() <= 0) return fail(kQueryTimeout, "The time ran out.");
    ::poll(&readable, 1, static_cast<int>(std::min<std::int64_t>(left.count(), 60'000)));
  }
  return {};
}

Result<std::string> receive_bytes(int socket, std::size_t size, std::optional<Deadline> deadline) {
  std::string bytes(size, '\0');
  for (std::size_t filled = 0; filled < size;) {
    if (deadline) TRY(await(socket, *deadline));
    const ssize_t got = ::recv(socket, &bytes[filled], size - filled, 0);
    if (got == 0 || (got < 0 && errno != EINTR)) return gone();
    filled += static_cast<std::size_t>(std::max<ssize_t>(got, 0));
  }
  return bytes;
}

}  // namespace

Result<void> send_message(int socket, const json::value& message) {
  std::string bytes = std::string(sizeof(std::size_t), '\0') + to_text(message);
  store(bytes, 0, bytes.size() - sizeof(std::size_t));
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t sent = platform::send_without_signal(socket, rest);
    if (sent < 0 && errno != EINTR) return gone();
    rest.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(sent, 0)));
  }
  return {};
}

Result<json::value> receive_message(int socket, std::optional<Deadline> deadline) {
  const auto size = load<std::size_t>(TRY(receive_bytes(socket, sizeof(std::size_t), deadline)), 0);
  return parse_engine_json(TRY(receive_bytes(socket, size, deadline)));
}

json::value to_reply(Result<json::value> outcome) {
  json::object reply;
  if (outcome) {
    reply["value"] = *std::move(outcome);
  } else {
    const Error& error = outcome.error();
    reply = {{"reason", error.reason.id}, {"message", error.message}, {"context", error.context}};
  }
  return reply;
}

Result<json::value> from_reply(json::value reply) {
  if (json::value* value = reply.as_object().if_contains("value")) return std::move(*value);
  const auto* reason =
      std::ranges::find(kReasons, std::string_view(reply.at("reason").as_string()), &Reason::id);
  return std::unexpected(Error{.reason = reason != kReasons.end() ? *reason : kInternalError,
                               .message = std::string(reply.at("message").as_string()),
                               .context = reply.at("context").as_object()});
}

Result<json::value> parse_engine_json(std::string_view text) {
  json::parse_options options;
  options.max_depth = 3000;  // A few levels for each of the 1,000 that DuckDB allows an expression.
  options.numbers = json::number_precision::precise;
  options.allow_infinity_and_nan = true;
  boost::system::error_code error;
  json::value value = json::parse(text, error, {}, options);
  if (error) return fail(db::kQueryFailed, "Could not read DuckDB's JSON: {}.", error.message());
  return value;
}

}  // namespace labport::workspace
