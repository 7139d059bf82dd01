// The page, as routes beside MCP's on the same server.
//
//   GET  /, /assets/…     Its files.                                       Anyone
//   GET  /page/config     How to sign in.                                  Anyone
//   POST /page/launch     The token of `labport ui`, for its launch code.  Anyone with the code
//   GET  /page/session    What this server offers.                         Signed in, as for MCP
//   POST /page/upload     Announces a dropped file, by `name` and `size`.
//   POST /page/piece      A piece of it, by `id` and `offset`.
//   GET  /page/download   A piece of an export, by `id` and `offset`.
//   POST /page/tools      MCP, for the tools that read an upload or write a download.
//
// ask_routes.h has those of the Ask view. For everything else the page calls the MCP endpoint, as
// an assistant does.
#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "base/thread_pool.h"
#include "mcp/dispatcher.h"
#include "mcp/streamable_http/more_routes.h"
#include "mcp/streamable_http/settings.h"
#include "web/settings.h"
#include "web/transfers.h"

namespace labport::web {

// What the page needs to know of the rest of the program.
struct PageSetup {
  Settings settings;
  std::vector<std::string> tools;      // Those of the MCP endpoint.
  std::vector<std::string> databases;  // The aliases of the BrAPI servers that the operator named.
  bool is_sample = false;
};

// The arguments must outlive it.
class Page final : public mcp::streamable_http::MoreRoutes {
 public:
  Page(PageSetup setup, const mcp::streamable_http::Settings& server, Transfers& transfers,
       runtime::ToolRunner& file_tools, MoreRoutes& ask);

  // For `labport ui`. Other users of a machine can read a browser's command line, so the browser is
  // started with this code, which gives the token once and only in the first minutes.
  [[nodiscard]] std::string launch_code() const { return launch_code_; }

  [[nodiscard]] std::vector<Route> routes(
      const mcp::streamable_http::OriginPolicy& origins) override;
  void wait_until_idle() override;

 private:
  [[nodiscard]] std::vector<std::string> issuer_origins() const;
  [[nodiscard]] json::value config(const mcp::streamable_http::OriginPolicy& origins) const;
  [[nodiscard]] std::size_t piece_bytes() const;

  // Each answers the request, now or later. If one fails, its caller sends the error.
  [[nodiscard]] Result<void> launch(const Request& request);
  [[nodiscard]] Result<void> describe_session(const Request& request) const;
  [[nodiscard]] Result<void> call_file_tool(const Request& request);

  // These wait for the disk, so on_disk_thread() runs them, once the body has come.
  using DiskHandler = Result<http::Response> (Page::*)(const Request&, std::string_view body);
  [[nodiscard]] Handler on_disk_thread(DiskHandler handler);
  [[nodiscard]] Result<http::Response> begin_upload(const Request& request, std::string_view body);
  [[nodiscard]] Result<http::Response> take_piece(const Request& request, std::string_view body);
  [[nodiscard]] Result<http::Response> give_piece(const Request& request, std::string_view body);

  const PageSetup setup_;
  const mcp::streamable_http::Settings& server_;
  Transfers& transfers_;
  MoreRoutes& ask_;
  const std::string launch_code_;
  std::chrono::steady_clock::time_point launch_ends_at_;  // For the listener's thread alone.
  mcp::Dispatcher dispatcher_;
  std::optional<ThreadPool> disk_{std::in_place, 1};  // Last, so that its tasks end first.
};

}  // namespace labport::web
