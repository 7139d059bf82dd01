#include "web/page.h"

#include "base/catching.h"
#include "base/crypto.h"
#include "base/json_reflection.h"
#include "base/text.h"
#include "base/version.h"
#include "mcp/reasons.h"
#include "mcp/streamable_http/header_checks.h"
#include "mcp/streamable_http/reply.h"
#include "web/page_files.h"
#include "web/reasons.h"
#include "web/responses.h"

namespace labport::web {
namespace {

using mcp::auth::Mode;
using mcp::streamable_http::OriginPolicy;

constexpr std::chrono::minutes kLaunchTime{2};

struct OAuthConfig {
  std::string issuer;
  std::string clientId;
  std::string resource;
  std::vector<std::string> scopes;
};

struct PageConfig {
  std::string endpoint;  // Relative to the page, since a proxy may put both under a prefix.
  std::string signIn;
  Omittable<OAuthConfig> oauth;
};

struct SessionReport {
  std::string version;
  std::vector<std::string> tools;
  std::vector<std::string> databases;
  bool sample = false;
  bool shared = false;
  Omittable<std::string> user;
  std::uint64_t uploadBytes = 0;
  std::uint64_t pieceBytes = 0;
};

Result<std::uint64_t> byte_count(const http::RequestHead& head, std::string_view key) {
  const std::int64_t count =
      parse_integer(TRY(query_parameter(head, key, kBadTransfer))).value_or(-1);
  if (count < 0) return fail(kBadTransfer, "The {} must be a number of bytes.", key);
  return static_cast<std::uint64_t>(count);
}

}  // namespace

Page::Page(PageSetup setup, const mcp::streamable_http::Settings& server, Transfers& transfers,
           runtime::ToolRunner& file_tools, MoreRoutes& ask)
    : setup_(std::move(setup)),
      server_(server),
      transfers_(transfers),
      ask_(ask),
      launch_code_(random_id()),
      launch_ends_at_(std::chrono::steady_clock::now() + kLaunchTime),
      dispatcher_(file_tools, server.requests) {}

std::vector<Page::Route> Page::routes(const OriginPolicy& origins) {
  std::vector<Route> routes = ask_.routes(origins);
  const auto add_public = [&](const std::string& path, const auto& make_response) {
    routes.push_back({.path = path,
                      .methods = {"GET", "HEAD"},
                      .needs_sign_in = false,
                      .serve = [make_response](const Request& request) -> Result<void> {
                        request.reply->respond(make_response(request.reply->head()));
                        return {};
                      }});
  };
  for (const PageFile& file : page_files()) {
    if (file.path == kIndexFile) {
      add_public("/", [file, others = issuer_origins()](const http::RequestHead& /*head*/) {
        return document_response(file, others);
      });
    } else if (file.path != kAppFile) {
      add_public(fmt::format("/{}", file.path), std::bind_front(asset_response, file));
    }
  }
  add_public("/page/config", [body = config(origins)](const http::RequestHead& /*head*/) {
    return uncached_json(body);
  });
  if (!server_.auth.local_token.empty()) {
    routes.push_back({.path = "/page/launch",
                      .methods = {"POST"},
                      .needs_sign_in = false,
                      .serve = std::bind_front(&Page::launch, this)});
  }
  const auto add = [&](std::string path, std::string method, Handler serve) {
    routes.push_back(
        {.path = std::move(path), .methods = {std::move(method)}, .serve = std::move(serve)});
  };
  add("/page/session", "GET", std::bind_front(&Page::describe_session, this));
  add("/page/tools", "POST", std::bind_front(&Page::call_file_tool, this));
  add("/page/upload", "POST", on_disk_thread(&Page::begin_upload));
  add("/page/piece", "POST", on_disk_thread(&Page::take_piece));
  add("/page/download", "GET", on_disk_thread(&Page::give_piece));
  return routes;
}

void Page::wait_until_idle() {
  ask_.wait_until_idle();
  disk_.reset();
  dispatcher_.wait_for_handlers();
}

std::vector<std::string> Page::issuer_origins() const {
  if (server_.auth.mode != Mode::oauth) return {};
  std::vector<std::string> origins = setup_.settings.oauth_origins;
  if (const auto issuer = net::Url::parse(server_.auth.oauth.issuer)) {
    origins.push_back(issuer->origin);
  }
  return origins;
}

json::value Page::config(const OriginPolicy& origins) const {
  const mcp::auth::Settings& auth = server_.auth;
  PageConfig config{
      .endpoint = "." + server_.path,
      .signIn = auth.local_token.empty() ? std::string(enum_name(auth.mode)) : "local"};
  if (auth.mode == Mode::oauth) {
    config.oauth = OAuthConfig{.issuer = auth.oauth.issuer,
                               .clientId = setup_.settings.oauth_client_id,
                               .resource = origins.resource(),
                               .scopes = origins.scopes()};
  }
  return to_json(config);
}

std::size_t Page::piece_bytes() const {
  return std::min(Transfers::kPieceBytes, server_.connections.body_bytes);
}

Result<void> Page::launch(const Request& request) {
  const std::string_view given = request.reply->head().header("authorization").value_or("");
  const auto now = std::chrono::steady_clock::now();
  if (now >= launch_ends_at_ || !secrets_equal(given, "Bearer " + launch_code_)) {
    return fail(mcp::kInvalidToken, "The launch code is wrong, or has been used.");
  }
  launch_ends_at_ = now;
  request.reply->respond(uncached_json(json::object{{"token", server_.auth.local_token}}));
  return {};
}

Result<void> Page::describe_session(const Request& request) const {
  SessionReport report{.version = std::string(kVersion),
                       .tools = setup_.tools,
                       .databases = setup_.databases,
                       .sample = setup_.is_sample,
                       .shared = request.caller.shared,
                       .uploadBytes = setup_.settings.upload_bytes,
                       .pieceBytes = piece_bytes()};
  if (!request.caller.name.empty()) report.user = request.caller.name;
  request.reply->respond(uncached_json(to_json(report)));
  return {};
}

Result<void> Page::call_file_tool(const Request& request) {
  TRY(mcp::streamable_http::check_media_types(request.reply->head()));
  request.reply->pending().read_body([this, request](const Result<std::string>& body) {
    constexpr std::size_t kLargestCall = std::size_t{256} << 10U;  // It is parsed on this thread.
    mcp::streamable_http::Reply& reply = *request.reply;
    if (!body) return reply.refuse(body.error());
    if (body->size() > kLargestCall) return dispatcher_.refuse_oversized(reply);
    std::optional<json::value> message = dispatcher_.parse(*body, reply);
    if (!message) return;
    reply.note_message(*message, true);
    const auto session = std::make_shared<mcp::Session>();
    dispatcher_.receive_parsed(
        *std::move(message),
        {.caller = request.caller, .session = session, .channel = request.reply});
    // Neither tool changes anything that lasts, so a server that is stopping need not wait for one.
    reply.pending().watch([session](http::Interruption /*why*/) { session->close(); });
  });
  return {};
}

Page::Handler Page::on_disk_thread(DiskHandler handler) {
  return [this, handler](const Request& request) -> Result<void> {
    request.reply->pending().read_body([this, handler, request](Result<std::string> body) {
      disk_->post([this, handler, request, body = std::move(body)]() mutable {
        Result<http::Response> response = catching([&]() -> Result<http::Response> {
          return std::invoke(handler, this, request, TRY(std::move(body)));
        });
        if (!response) return request.reply->refuse(response.error(), 400);
        request.reply->respond(uncached(*std::move(response)));
      });
    });
    return {};
  };
}

Result<http::Response> Page::begin_upload(const Request& request, std::string_view /*body*/) {
  if (setup_.settings.upload_bytes == 0)
    return fail(kUploadTooLarge, "This server takes no files.");
  const http::RequestHead& head = request.reply->head();
  const std::string name = TRY(query_parameter(head, "name", kBadTransfer));
  const std::uint64_t size = TRY(byte_count(head, "size"));
  const std::string id = TRY(transfers_.begin_upload(request.caller.owner, name, size));
  return mcp::streamable_http::json_response(json::object{{"id", id}});
}

Result<http::Response> Page::take_piece(const Request& request, std::string_view body) {
  const http::RequestHead& head = request.reply->head();
  const std::string id = TRY(query_parameter(head, "id", kBadTransfer));
  TRY(transfers_.append(request.caller.owner, id, TRY(byte_count(head, "offset")), body));
  return http::Response{.status = 204};
}

Result<http::Response> Page::give_piece(const Request& request, std::string_view /*body*/) {
  const http::RequestHead& head = request.reply->head();
  const std::string id = TRY(query_parameter(head, "id", kBadTransfer));
  const std::uint64_t offset = TRY(byte_count(head, "offset"));
  if (!request.reply->pending().reserve_reply(request.caller.account(), Transfers::kPieceBytes)) {
    return fail(mcp::kTooManyUnreadReplies, "Too many earlier replies have not been read.");
  }
  return http::Response{.headers = {{"Content-Type", "application/octet-stream"}},
                        .body = TRY(transfers_.read_piece(request.caller.owner, id, offset))};
}

}  // namespace labport::web
