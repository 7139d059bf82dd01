#include "app/settings/table.h"

#include <array>
#include <ranges>

#include "app/settings/special_parsers.h"

// The rows stand in the namespace of their types, which keeps each of them short.
namespace labport::app::parsers {
namespace {

constexpr Range kFromZero{.min = 0};
constexpr Range kFromKibibyte{.min = 1024};
constexpr Range kFromMebibyte{.min = workspace::kMebibyte};
constexpr Range kThreads{.min = 2, .max = 4096};
constexpr std::size_t kShortestKey = 32;

Section source_section(Settings& settings) {
  return {.title = "Sources",
          .feature = Feature::always,
          .rows = {
              {"--data --root data", data_directory(settings), "The data root"},
              {"--demo demo", demo(settings), "Serves the synthetic sample data"},
              {"--output-dir output_dir", output_directory(settings), "The folder for exports"},
              {"--project project", project_directory(settings.project),
               "The [project](projects.md), which keeps what is saved", "`$XDG_DATA_HOME/labport`"},
              {"--tools tools", list(settings.tools), "The toolsets and tools to offer"},
              {"LABPORT_CACHE_BYTES", bytes(settings.cache_bytes, kFromZero),
               "The cache on disk; then the least recently used index goes. 0 turns it off"},
          }};
}

Section request_section(Settings& settings) {
  mcp::RequestLimits& requests = settings.request_limits;
  runtime::JobLimits& jobs = settings.job_limits;
  return {
      .title = "Requests and jobs",
      .feature = Feature::always,
      .rows = {
          {"LABPORT_MAX_REQUEST_BYTES", bytes(requests.bytes, kFromKibibyte),
           "One message; then `request_too_large`"},
          {"LABPORT_MAX_REQUEST_DEPTH", count(requests.depth, {.min = 8, .max = 1024}),
           "Levels of JSON in one message; then `invalid_json`"},
          {"LABPORT_MAX_BATCH_MESSAGES", count(requests.batch_messages),
           "Messages in one batch; then `batch_too_large`"},
          {"LABPORT_MAX_RUNNING_CALLS", count(requests.calls.running, kThreads),
           "Calls running; further calls wait"},
          {"LABPORT_MAX_RUNNING_CALLS_PER_USER", count(requests.calls.running_per_user),
           "The same for one user. On stdio the default is 64"},
          {"LABPORT_MAX_WAITING_CALLS", count(requests.calls.waiting, kFromZero),
           "Calls waiting; then `server_busy`. On stdio the default is 10,000"},
          {"LABPORT_MAX_WAITING_CALLS_PER_USER", count(requests.calls.waiting_per_user, kFromZero),
           "The same for one user; then `too_many_calls`. On stdio the default is 10,000"},
          {"LABPORT_MAX_UNREAD_REPLY_BYTES_PER_USER",
           bytes(requests.unread_reply_bytes, kFromKibibyte),
           "Replies that one user has [not yet read](deployment.md#unread-replies); then "
           "`too_many_unread_replies`. On stdio the default is 128 MiB"},
          {"LABPORT_MAX_JOBS", count(jobs.retained_in_all),
           "Jobs kept, each for 15 minutes after it ends; then `server_busy`"},
          {"LABPORT_MAX_JOBS_PER_OWNER", count(jobs.retained),
           "The same for one owner; then `too_many_jobs`"},
          {"LABPORT_MAX_TASKS_PER_OWNER", count(jobs.tasks, kFromZero),
           "MCP tasks kept for one owner; further calls run in the foreground"},
          {"LABPORT_MAX_RUNNING_JOBS", count(jobs.workers_in_all, kThreads),
           "Jobs and tasks running; further ones wait"},
          {"LABPORT_MAX_RUNNING_JOBS_PER_USER", count(jobs.workers, {.max = kThreads.max}),
           "The same for one user"},
      }};
}

Section run_section(Settings& settings) {
  mzml::ReadOptions& reading = settings.read_options;
  return {.title = "Runs",
          .feature = Feature::always,
          .rows = {
              {"LABPORT_MAX_RESULT_BYTES", bytes(settings.mzml_limits.result_bytes, kFromKibibyte),
               "One result of an mzML tool; then a shorter page, or else `result_too_large`"},
              {"LABPORT_MAX_EXPORT_BYTES", bytes(settings.mzml_limits.export_bytes, kFromKibibyte),
               "One mzML export; then `export_too_large`"},
              {"LABPORT_MAX_RECORD_BYTES", bytes(reading.max_record_bytes, kFromKibibyte),
               "The XML of one record, or of a header; then `record_too_large`"},
              {"LABPORT_MAX_ARRAY_BYTES", bytes(reading.max_array_bytes, kFromKibibyte),
               "One decoded array; then `array_too_large`"},
              {"LABPORT_INDEX_CACHE_BYTES", bytes(settings.index_cache_bytes, kFromZero),
               "Run indexes in memory; then the least recently used is dropped"},
              {"LABPORT_THREADS", count(reading.threads, {.max = 256}),
               "Threads that read one file", "The cores, at most 16"},
          }};
}

Section workspace_section(Settings& settings) {
  workspace::Limits& limits = settings.workspace.limits;
  return {
      .title = "Workspace",
      .feature = Feature::always,
      .rows = {
          {"LABPORT_DATAFRAME_TTL_SECONDS BRAPI_DATASET_TTL_SECONDS", duration(limits.lifetime),
           "How long a dataframe is kept"},
          {"LABPORT_WORKSPACE_OWNER_BYTES", bytes(limits.account_bytes, kFromMebibyte),
           "One user's dataframes on disk; then `workspace_full`"},
          {"LABPORT_WORKSPACE_TOTAL_BYTES", bytes(limits.total_bytes, kFromMebibyte),
           "All dataframes on disk; then `workspace_full`"},
          {"LABPORT_SQL_TIMEOUT_MS BRAPI_CANVAS_QUERY_TIMEOUT_MS", duration(limits.query_timeout),
           "One query; then `query_timeout`"},
          {"LABPORT_SQL_MEMORY_BYTES",
           bytes(limits.memory_bytes, {.min = 64 * workspace::kMebibyte}),
           "One query's memory before it spills to disk. Its process may take twice this and 512 "
           "MiB; then `query_out_of_memory`"},
          {"CANVAS_DEFAULT_MEMORY_LIMIT_MB", mebibytes(limits.memory_bytes, 64), "The same in MiB"},
          {"LABPORT_SQL_SPILL_BYTES", bytes(limits.spill_bytes, kFromMebibyte),
           "What one query spills; then `query_out_of_disk`"},
          {"LABPORT_SQL_WORKERS", count(limits.workers),
           "Queries running, of which one user gets half; further queries wait",
           "As many as fit half the memory"},
          {"LABPORT_SQL_MAX_ROWS BRAPI_CANVAS_MAX_ROWS", count(limits.inline_rows),
           "Rows in one result; then `truncated`"},
          {"LABPORT_SQL_MAX_RESULT_BYTES", bytes(limits.inline_bytes, kFromKibibyte),
           "The size of those rows; then `truncated`"},
          {"LABPORT_LOAD_TIMEOUT_MS", duration(limits.load_timeout),
           "Storing one dataframe; then `load_timeout`"},
          {"LABPORT_ANALYSIS_TIMEOUT_MS", duration(limits.analysis_timeout),
           "One analysis; then `analysis_timeout`"},
          {"LABPORT_LOAD_MAX_RUN_ROWS", count(settings.workspace.max_run_rows),
           "Peaks or points from one run; then `too_many_rows`"},
          {"LABPORT_TABLE_MAX_COLUMNS", count(limits.table_columns),
           "Columns of a loaded table; then `too_many_columns`"},
          {"LABPORT_PLOT_MAX_POINTS", count(limits.plot_points),
           "Rows of one plot; then `plot_too_large`"},
          {"LABPORT_DROP_ENABLED BRAPI_CANVAS_DROP_ENABLED", boolean(settings.workspace.may_drop),
           "Offers `dataframe_drop`", "`true`; `false` for `labport brapi`"},
          {"CANVAS_EXPORT_PATH BRAPI_EXPORT_DIR", export_directory(settings),
           "`--output-dir`, for dataframes alone"},
      }};
}

Section storage_section(Settings& settings) {
  return {.title = "Storage",
          .feature = Feature::workspace,
          .rows = {
              {"LABPORT_PROJECT_USER_BYTES", bytes(settings.project.user_bytes, kFromMebibyte),
               "What one signed-in user may save; then `project_full`"},
              {"STORAGE_PROVIDER_TYPE", storage_provider(settings.storage.on_disk),
               "With `filesystem`, BrAPI connections and all dataframes "
               "[outlive a restart](projects.md#outliving-a-restart)"},
              {"STORAGE_FILESYSTEM_PATH", text(settings.storage.directory),
               "The folder that then holds them"},
          }};
}

Section page_section(web::Settings& page) {
  return {
      .title = "The page",
      .feature = Feature::workspace,
      .rows = {
          {"LABPORT_MAX_UPLOAD_BYTES", bytes(page.upload_bytes, {.min = 0}),
           "One [dropped file](page.md#dropped-files); then `upload_too_large`. 0 turns them off"},
          {"LABPORT_PAGE_CLIENT_ID", text(page.oauth_client_id),
           "For `oauth`: the public client that the page [signs in](page.md#on-a-shared-server) "
           "as"},
          {"LABPORT_PAGE_ISSUER_ORIGINS", list(page.oauth_origins, parse_origin),
           "For `oauth`: the origin of the issuer's token endpoint, if it is not the issuer's own"},
      }};
}

Section catalogue_section(CatalogueSettings& catalogues) {
  return {.title = "Catalogues",
          .feature = Feature::catalogues,
          .rows = {
              {"--arranger arranger ARRANGER_BASE_URL", url(catalogues.sources.arranger),
               "A running Arranger, as `--arranger`"},
              {"ARRANGER_BEARER_TOKEN", secret(catalogues.sources.arranger_token),
               "For an Arranger behind a sign-in. Sent to it alone, as `Authorization: Bearer`"},
              {"ARRANGER_CATALOGUES", list(catalogues.sources.allowed),
               "The only ids that exist. `labport arranger` needs it beside `ARRANGER_BASE_URL`",
               "All"},
              {"ARRANGER_REQUEST_TIMEOUT_MS", duration(catalogues.sources.timeout),
               "One request to Arranger or a cluster. Each node but the last gets half"},
              {"LABPORT_CONFIRM_QUERIES", choice(catalogues.confirmation),
               "Which queries a client with forms asks its user to confirm"},
              {"LABPORT_MAX_CATALOGUE_BYTES",
               bytes(catalogues.max_local_bytes, {.min = 1024, .max = std::int64_t{1} << 33}),
               "A local catalogue as JSON text; then `catalogue_too_large`"},
              {"LABPORT_SQON_MAX_LEAVES", count(catalogues.limits.leaves, {.max = 1'000'000}),
               "A SQON's leaves, where each value of `all` is one; then `sqon_too_large`"},
              {"LABPORT_SQON_MAX_LEVELS", count(catalogues.limits.levels, {.max = 1000}),
               "Its levels of groups"},
              {"LABPORT_SQON_MAX_VALUES", count(catalogues.limits.values),
               "The values in one of its leaves"},
          }};
}

Section brapi_section(brapi::Settings& brapi) {
  constexpr Range kRows{.max = 1'000'000'000};
  constexpr Range kCalls{.max = 500'000};
  brapi::Limits& limits = brapi.limits;
  return {
      .title = "BrAPI",
      .feature = Feature::brapi,
      .rows = {
          {"BRAPI_LOAD_LIMIT", count(limits.inline_rows),
           "Rows shown inline. The rest are in the dataframe"},
          {"LABPORT_BRAPI_INLINE_BYTES", bytes(limits.inline_bytes, kFromKibibyte),
           "The size of those rows"},
          {"BRAPI_SPILL_MAX_ROWS", count(limits.max_rows, kRows),
           "Rows of one list; then `truncated`"},
          {"BRAPI_GENOTYPE_CALLS_MAX_PULL", count(limits.max_calls, kCalls),
           "Genotype calls in one pull; then `truncated`"},
          {"BRAPI_GENOTYPE_MATRIX_MAX_COLUMNS", count(limits.max_columns, kCalls),
           "Variants in a matrix; then `truncated`"},
          {"LABPORT_BRAPI_MAX_CALLS", count(limits.max_loaded_calls, kRows),
           "Genotype calls of `brapi_load_genotypes` or of a file; then `matrix_too_large`"},
          {"BRAPI_PAGE_SIZE", count(limits.page_size, kRows),
           "The page that is asked for. Genotype calls come 10,000 at a time"},
          {"BRAPI_MAX_CONCURRENT_REQUESTS", count(limits.concurrency, {.max = 256}),
           "Requests to one server at once, from all callers"},
          {"BRAPI_RETRY_MAX_ATTEMPTS", count(limits.retries, {.min = 0, .max = 100}),
           "Retries of a read"},
          {"BRAPI_RETRY_BASE_DELAY_MS", duration(limits.first_pause, 0),
           "The pause before the first retry, which then doubles"},
          {"BRAPI_REQUEST_TIMEOUT_MS", duration(limits.request_timeout), "One request"},
          {"BRAPI_COMPANION_TIMEOUT_MS", duration(limits.best_effort_timeout),
           "One request that an answer can do without, such as a count"},
          {"BRAPI_SEARCH_POLL_TIMEOUT_MS", duration(limits.poll_timeout),
           "The wait for a search; then `search_timeout`"},
          {"BRAPI_SEARCH_POLL_INTERVAL_MS", duration(limits.poll_interval),
           "The pause between polls of a search"},
          {"BRAPI_REFERENCE_CACHE_TTL_SECONDS",
           count(limits.server_info_ttl_seconds, {.min = 0, .max = 3'000'000'000}, Unit::seconds),
           "How long a server's list of endpoints is kept. Rows never are"},
          {"BRAPI_ENABLE_WRITES", boolean(brapi.may_write), "Offers [writes](uploads.md)"},
          {"BRAPI_ALLOW_PRIVATE_IPS", boolean(brapi.allow_private),
           "Lets any caller's URL be a private address"},
          {"BRAPI_BUILTIN_ALIASES_DISABLED", list(brapi.disabled_aliases),
           "Built-in aliases to turn off"},
          {"BRAPI_DEFAULT_API_KEY_HEADER", text(brapi.api_key_header),
           "The header of an API key that names none"},
      }};
}

Section chat_section(chat::Settings& chat) {
  return {.title = "Chat",
          .feature = Feature::chat,
          .rows = {
              {"LABPORT_CHAT_PROVIDER", chat_provider(chat.provider),
               "The API of the model that [answers questions](chat.md)"},
              {"LABPORT_CHAT_URL", url(chat.url),
               "What comes before `/chat/completions`, `/messages` or `/api/chat`",
               "For `ollama`, its own on this machine"},
              {"LABPORT_CHAT_MODEL", text(chat.model), "The model's name there"},
              {"LABPORT_CHAT_API_KEY", secret(chat.api_key), "Sent to that server alone"},
              {"LABPORT_CHAT_ANTHROPIC_VERSION", text(chat.anthropic_version),
               "The header `anthropic-version`"},
              {"LABPORT_CHAT_CONTEXT_TOKENS",
               count(chat.context_tokens, {.min = 2048, .max = 100'000'000}),
               "The model's [window](chat.md#the-window)", "What its server says"},
              {"LABPORT_CHAT_REPLY_TOKENS", count(chat.reply_tokens, {.min = 16, .max = 1'000'000}),
               "One reply, but at most a quarter of the window; then `model_reply_cut`"},
              {"LABPORT_CHAT_MAX_ROUNDS", count(chat.max_rounds, {.max = 1000}),
               "Replies of the model to one question; then `question_limit`"},
              {"LABPORT_CHAT_MAX_TOKENS", count(chat.max_tokens),
               "Tokens sent and received for one question; then `question_limit`"},
              {"LABPORT_CHAT_TIMEOUT_MS", duration(chat.timeout),
               "One question, without any wait for consent; then `question_limit`"},
              {"LABPORT_CHAT_RETRY_DELAY_MS", duration(chat.first_pause, 0),
               "The pause before the first of three retries, which then doubles"},
          }};
}

Section outbound_section(net::ClientSettings& client) {
  return {
      .title = "Outbound requests",
      .feature = Feature::outbound,
      .rows = {
          {"https_proxy HTTPS_PROXY", text(client.https_proxy), "The proxy for https URLs"},
          {"http_proxy HTTP_PROXY", text(client.http_proxy), "The proxy for http URLs"},
          {"all_proxy ALL_PROXY", all_proxies(client), "The proxy for both"},
          {"no_proxy NO_PROXY", text(client.no_proxy), "Hosts that are reached without a proxy"},
          {"LABPORT_CA_FILE", pem_file(client.extra_ca_pem),
           "PEM certificates to trust beside the system's"},
          {"SSL_CERT_FILE", text(client.system_ca_file),
           "A file that replaces the system's certificates"},
          {"LABPORT_MAX_UPSTREAM_BYTES", bytes(client.max_reply_bytes),
           "One reply, after decompression; then `upstream_reply_too_large`"},
      }};
}

Section http_section(Settings& settings, mcp::streamable_http::Settings& server) {
  http::ConnectionLimits& limits = server.connections;
  mcp::streamable_http::SessionSettings& sessions = server.sessions;
  return {
      .title = "HTTP server",
      .feature = Feature::http,
      .rows = {
          {"--public", boolean(settings.is_public), "Lets other machines in without sign-in"},
          {"MCP_HTTP_HOST MCP_HOST", text(server.bind.host),
           "The address to listen on, unless `--http` names one"},
          {"MCP_HTTP_PORT MCP_PORT", count(server.bind.port, {.min = 0, .max = 65'535}),
           "With 0, the log names the port that was chosen", "3010; 3100 for `labport arranger`"},
          {"MCP_HTTP_ENDPOINT_PATH MCP_PATH", endpoint_path(server.path),
           "The path of the MCP endpoint"},
          {"MCP_PUBLIC_URL", public_url(server.public_url),
           "Where clients reach the server, such as `https://lab.example.org`"},
          {"LABPORT_ALLOWED_HOSTS", list(server.allowed_hosts, parse_host),
           "Further names for the `Host` header; `*` for any"},
          {"MCP_ALLOWED_ORIGINS", list(server.allowed_origins, parse_origin),
           "Web pages that may call, with CORS; `*` for any. That of `MCP_PUBLIC_URL` always may",
           "Loopback origins"},
          {"LABPORT_STATE_KEY", secret(server.state_key, kShortestKey),
           "Signs consent, so that [replicas](deployment.md#replicas) accept each other's",
           "Random"},
          {"MCP_SESSION_MODE", session_mode(sessions.enabled),
           "`stateless` keeps no sessions, so clients before 2026-07-28 cannot be asked for "
           "consent"},
          {"BRAPI_SESSION_ISOLATION", boolean(sessions.isolated),
           "Makes each session an [owner](deployment.md#isolation) of its own"},
          {"LABPORT_SHARE_TENANT_DATAFRAMES", boolean(sessions.tenant_is_owner),
           "Makes the signed-in users of a tenant one owner. They still share no credentials"},
          {"LABPORT_MAX_SESSIONS", count(sessions.in_all),
           "Active sessions and subscriptions; then `too_many_sessions`"},
          {"LABPORT_MAX_SESSIONS_PER_USER", count(sessions.per_user),
           "The same for one signed-in user; then `too_many_user_sessions`"},
          {"MCP_STATEFUL_SESSION_STALE_TIMEOUT_MS", duration(sessions.idle),
           "A session with no request or running call ends after this, unless it has dataframes"},
          {"MCP_HTTP_MAX_BODY_BYTES", bytes(settings.request_limits.bytes),
           "`LABPORT_MAX_REQUEST_BYTES`, over HTTP alone"},
          {"LABPORT_MAX_HEADER_BYTES", bytes(limits.header_bytes, {.min = 1024, .max = 65'000}),
           "One request's headers; then `headers_too_large`"},
          {"LABPORT_MAX_HELD_REQUEST_BYTES", bytes(limits.held_body_bytes),
           "All unanswered request bodies over 16 KiB; then `server_busy`. At least one request's "
           "limit"},
          {"LABPORT_MAX_UNREAD_REPLY_BYTES", bytes(limits.unread_replies.total, kFromKibibyte),
           "All replies that clients have [not yet read](deployment.md#unread-replies)"},
          {"LABPORT_MAX_CONNECTIONS", count(limits.connections),
           "At most ¾ of the hard limit on open files. Past it, the connection that has waited "
           "longest for a request is closed, or else `server_busy`"},
          {"LABPORT_HTTP_TIMEOUT_MS", duration(limits.timeout),
           "The wait for headers, and for a body; then `request_timeout`. A client that reads "
           "nothing for this long is dropped"},
          {"LABPORT_HTTP_IDLE_MS", duration(limits.idle),
           "A connection with no request is closed after this"},
          {"LABPORT_HEARTBEAT_MS", duration(limits.heartbeat),
           "The time between comments on a quiet stream"},
          {"LABPORT_DRAIN_MS", duration(limits.drain, 0),
           "The time that running calls get when the server stops; then `shutting_down`"},
      }};
}

Section log_section(Settings& settings) {
  runtime::LogSettings& log = settings.log;
  return {
      .title = "The log",
      .feature = Feature::log,
      .rows = {
          {"MCP_LOG_LEVEL", syslog_level(log.least),
           "`debug` adds health checks; `notice` drops requests that succeed"},
          {"LOG_LEVEL", overture_log_level(log.least, settings.profile == ToolProfile::arranger),
           "The same, in the words of Overture's server"},
          {"LOGS_DIR", text(log.directory),
           "Also writes [the log](telemetry.md#the-log) there, as `labport.log`"},
          {"LABPORT_LOG_FILE_BYTES", bytes(log.file_bytes, kFromKibibyte),
           "That file; then it becomes `labport.log.1`"},
          {"LABPORT_LOG_OLDER_FILES", count(log.older_files, {.max = 1000}),
           "Such older files; then the oldest is deleted"},
      }};
}

Section sign_in_section(mcp::streamable_http::Settings& server) {
  mcp::auth::Settings& auth = server.auth;
  return {
      .title = "Sign-in",
      .feature = Feature::http,
      .rows = {
          {"MCP_AUTH_MODE", choice(auth.mode), "How callers [sign in](deployment.md#sign-in)"},
          {"MCP_AUTH_SECRET_KEY", secret(auth.secret),
           "For `jwt`: the HS256 key, of 32 bytes or more"},
          {"MCP_JWT_EXPECTED_ISSUER", text(auth.jwt.issuer), "For `jwt`: the token's `iss`", "Any"},
          {"MCP_JWT_EXPECTED_AUDIENCE", text(auth.jwt.audience), "For `jwt`: the token's `aud`",
           "Absent, or this server's URL"},
          {"OAUTH_ISSUER_URL", text(auth.oauth.issuer),
           "For `oauth`: the issuer, and the token's `iss`"},
          {"OAUTH_AUDIENCE", text(auth.oauth.audience), "For `oauth`: the token's `aud`"},
          {"OAUTH_JWKS_URI", text(auth.jwks_uri), "Where the issuer's keys are",
           "Found by RFC 8414 or OpenID discovery"},
          {"OAUTH_JWKS_TIMEOUT_MS", duration(auth.jwks_timeout), "One fetch of the keys"},
          {"OAUTH_JWKS_COOLDOWN_MS", duration(auth.jwks_cooldown, 0),
           "The least time between fetches for a token that no known key signed"},
          {"LABPORT_JWKS_MAX_AGE_MS", duration(auth.jwks_max_age),
           "The keys are fetched again after this"},
          {"LABPORT_REQUIRED_SCOPES", list(auth.required_scopes, parse_scope),
           "Scopes that every token needs"},
          {"MCP_AUTH_DISABLE_SCOPE_CHECKS", boolean(auth.ignore_scopes),
           "Requires no scope, not even a tool's"},
          {"MCP_SERVER_RESOURCE_IDENTIFIER", text(server.resource_identifier),
           "The `resource` in the RFC 9728 metadata", "The endpoint's URL"},
      }};
}

}  // namespace
}  // namespace labport::app::parsers

namespace labport::app {

std::vector<Section> settings_table(Settings& settings) {
  mcp::streamable_http::Settings& server = settings.http ? *settings.http : settings.http.emplace();
  brapi::Settings& brapi = settings.brapi ? *settings.brapi : settings.brapi.emplace();
  // A vector would copy every row from its initialiser list, at each start.
  std::array sections{parsers::source_section(settings),
                      parsers::request_section(settings),
                      parsers::run_section(settings),
                      parsers::workspace_section(settings),
                      parsers::storage_section(settings),
                      parsers::page_section(settings.page),
                      parsers::catalogue_section(settings.catalogues),
                      parsers::brapi_section(brapi),
                      parsers::chat_section(settings.chat),
                      parsers::outbound_section(settings.outbound),
                      transport_section(settings.transport, server.bind),
                      parsers::http_section(settings, server),
                      parsers::sign_in_section(server),
                      parsers::log_section(settings),
                      telemetry_switch_section(settings.telemetry),
                      telemetry_section(settings.telemetry)};
  return {std::from_range, sections | std::views::as_rvalue};
}

Section transport_section(Transport& transport, http::BindAddress& bind) {
  return {.title = "Transport",
          .feature = Feature::transport,
          .rows = {
              {"--http http", parsers::http_address(transport, bind),
               "Serves over HTTP at this address"},
              {"MCP_TRANSPORT_TYPE", parsers::choice(transport),
               "`http` serves HTTP without `--http`, and is the default of `labport arranger`"},
          }};
}

Section alias_section(std::string_view alias, brapi::AliasSettings& settings) {
  const auto name = [&](const char* ending) { return fmt::format("BRAPI_{}_{}", alias, ending); };
  return {
      .title = "Each BrAPI alias",
      .feature = Feature::brapi,
      .rows = {
          {name("BASE_URL"), parsers::brapi_base_url(settings.base_url),
           "The server, unless `--brapi` names one"},
          {name("USERNAME"), parsers::text(settings.username), "For `sgn` sign-in"},
          {name("PASSWORD"), parsers::secret(settings.password), "For `sgn` sign-in"},
          {name("BEARER_TOKEN"), parsers::secret(settings.bearer_token),
           "Sent as `Authorization: Bearer`"},
          {name("API_KEY"), parsers::secret(settings.api_key), "Sent in a header"},
          {name("API_KEY_HEADER"), parsers::text(settings.api_key_header), "That header's name"},
          {name("OAUTH_CLIENT_ID"), parsers::text(settings.oauth_client_id),
           "For `oauth2` sign-in"},
          {name("OAUTH_CLIENT_SECRET"), parsers::secret(settings.oauth_client_secret),
           "For `oauth2` sign-in"},
          {name("OAUTH_TOKEN_URL"), parsers::text(settings.oauth_token_url), "For `oauth2` sign-in",
           "`/token` under the base URL"},
          {name("DIALECT"), parsers::text(settings.dialect),
           "The server's [dialect](brapi.md#dialects)", "Detected"},
      }};
}

Section cluster_section(std::string_view id, ClusterCredentials& credentials) {
  const auto name = [&](const char* ending) {
    return fmt::format("LABPORT_CATALOGUE_{}_{}", id, ending);
  };
  return {.title = "Each cluster",
          .feature = Feature::catalogues,
          .rows = {
              {name("USERNAME"), parsers::text(credentials.username),
               "With the password, for basic sign-in"},
              {name("PASSWORD"), parsers::secret(credentials.password), "That user's password"},
              {name("API_KEY"), parsers::secret(credentials.api_key), "In place of those two"},
          }};
}

}  // namespace labport::app
