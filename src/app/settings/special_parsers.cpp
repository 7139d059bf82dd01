#include "app/settings/special_parsers.h"

#include <fstream>
#include <limits>
#include <sstream>

#include "base/reasons.h"
#include "base/text.h"
#include "base/user_folders.h"

namespace labport::app::parsers {
namespace {

// Whether the text can stand between quotes in an HTTP header.
bool is_header_safe(std::string_view text) {
  return std::ranges::all_of(text,
                             [](char c) { return c > ' ' && c <= '~' && c != '"' && c != '\\'; });
}

Result<net::Url> parse_header_safe_url(std::string_view text) {
  net::Url parsed = TRY(parse_url(text));
  if (!is_header_safe(parsed.text)) return fail(kInvalidSetting, "must be percent-encoded.");
  return parsed;
}

// A parser that takes any text.
SettingParser storing(std::string type, std::function<void(const std::string&)> store) {
  return {.type = std::move(type),
          .set = [store = std::move(store)](const std::string& given) -> Result<void> {
            store(given);
            return {};
          }};
}

}  // namespace

SettingParser data_directory(Settings& settings) {
  return storing("Folder", [&settings](const std::string& path) {
    settings.data_directory = path;
    settings.demo = false;
  });
}

SettingParser demo(Settings& settings) {
  return storing("Switch", [&settings](const std::string& /*on*/) {
    settings.data_directory.reset();
    settings.demo = true;
  });
}

SettingParser output_directory(Settings& settings) {
  return storing("Folder",
                 [&settings](const std::string& path) { settings.output_directory = path; });
}

SettingParser export_directory(Settings& settings) {
  return storing("Folder", [&settings](const std::string& path) {
    settings.workspace.export_directory = path;
    if (settings.output_directory) settings.output_directory = path;
  });
}

SettingParser project_directory(ProjectSettings& project) {
  return {.type = "Folder", .set = [&project](const std::string& given) -> Result<void> {
            const fs::path path = with_home_expanded(given);
            if (std::error_code absent;
                path.empty() || (fs::exists(path, absent) && !fs::is_directory(path, absent))) {
              return must_be(given, "a folder, or the name of a new one");
            }
            project.directory = fs::absolute(path);
            project.is_named = true;
            return {};
          }};
}

SettingParser chat_provider(std::optional<chat::Provider>& member) {
  SettingParser parser = one_of(enum_names<chat::Provider>(), 0, [&member](std::size_t chosen) {
    member = static_cast<chat::Provider>(chosen);
  });
  parser.initial.clear();
  return parser;
}

SettingParser storage_provider(bool& on_disk) {
  return one_of({"in-memory", "mem", "filesystem", "fs"}, 0,
                [&on_disk](std::size_t chosen) { on_disk = chosen >= 2; });
}

SettingParser http_address(Transport& transport, http::BindAddress& address) {
  return {
      .type = "`[HOST:]PORT`", .set = [&](const std::string& given) -> Result<void> {
        const std::size_t colon = given.rfind(':');
        const bool has_host = colon != std::string::npos;
        const auto port = parse_integer(has_host ? given.substr(colon + 1) : given);
        if (!port || *port < 0 || *port > std::numeric_limits<std::uint16_t>::max() || colon == 0) {
          return must_be(given, "[HOST:]PORT, such as 3010 or 127.0.0.1:3010");
        }
        transport = Transport::http;
        address.port = static_cast<std::uint16_t>(*port);
        if (has_host) address.host = given.substr(0, colon);
        return {};
      }};
}

SettingParser endpoint_path(std::string& member) {
  SettingParser parser = text(member);
  parser.set = [&member](const std::string& path) -> Result<void> {
    if (!path.starts_with('/') || !is_header_safe(path) || path.contains('?') ||
        path == "/healthz" || path == "/metrics") {
      return must_be(path, "a free path, such as /mcp");
    }
    member = path;
    return {};
  };
  return parser;
}

SettingParser public_url(std::optional<net::Url>& member) {
  return {.type = "URL", .set = [&member](const std::string& given) -> Result<void> {
            member = TRY(parse_header_safe_url(given));
            return {};
          }};
}

SettingParser session_mode(bool& enabled) {
  return one_of({"auto", "stateful", "stateless"}, 0,
                [&enabled](std::size_t chosen) { enabled = chosen != 2; });
}

SettingParser syslog_level(runtime::LogLevel& member) {
  SettingParser parser = choice(member);
  parser.set = [set = std::move(parser.set)](const std::string& given) {
    const std::string start = to_lower(trim(given));
    for (const std::string& name : enum_names<runtime::LogLevel>()) {
      if (start.size() >= 3 && name.starts_with(start)) return set(name);
    }
    return set(given);
  };
  return parser;
}

SettingParser overture_log_level(runtime::LogLevel& member, bool strict) {
  using enum runtime::LogLevel;
  static constexpr std::array kLevels{debug, debug, info, warning, error, critical};
  SettingParser parser = one_of({"trace", "debug", "info", "warn", "error", "fatal"}, 2,
                                [&member](std::size_t chosen) { member = kLevels.at(chosen); });
  parser.set = [strict, set = std::move(parser.set)](const std::string& given) {
    const Result<void> outcome = set(given);
    return strict ? outcome : Result<void>();
  };
  return parser;
}

SettingParser mebibytes(std::int64_t& member_bytes, std::int64_t min) {
  using workspace::kMebibyte;
  return whole_number(Unit::count, member_bytes / kMebibyte,
                      {.min = min, .max = kMaxSafeInteger / kMebibyte},
                      [&member_bytes](std::int64_t number) { member_bytes = number * kMebibyte; });
}

SettingParser pem_file(std::string& member) {
  return {.type = "File", .set = [&member](const std::string& path) -> Result<void> {
            std::ostringstream content;
            content << std::ifstream(path).rdbuf();
            member = std::move(content).str();
            if (member.contains("-----BEGIN CERTIFICATE-----")) return {};
            return must_be(path, "a readable file of PEM certificates");
          }};
}

SettingParser all_proxies(net::ClientSettings& client) {
  return storing("Text", [&client](const std::string& proxy) {
    client.http_proxy = proxy;
    client.https_proxy = proxy;
  });
}

SettingParser brapi_base_url(std::optional<net::Url>& member) {
  return {.type = "URL", .set = [&member](const std::string& given) -> Result<void> {
            Result<net::Url> parsed = brapi::parse_base_url(given);
            if (!parsed) {
              return fail(kInvalidSetting, "is not a usable URL. {}", parsed.error().message);
            }
            member = *std::move(parsed);
            return {};
          }};
}

Result<std::string> parse_origin(const std::string& item) {
  // Editors and browser extensions have URL schemes of their own.
  if (item == "*" || (item.contains("://") && !item.starts_with("http"))) return item;
  return TRY(parse_header_safe_url(item)).origin;
}

Result<std::string> parse_host(const std::string& item) {
  if (item == "*") return item;
  return TRY(parse_header_safe_url("http://" + item)).host;
}

Result<std::string> parse_scope(const std::string& item) {
  if (is_header_safe(item)) return item;
  return must_be(item, "a list of scopes in printable ASCII, without quotes or backslashes");
}

}  // namespace labport::app::parsers
