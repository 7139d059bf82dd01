// The types that only one or two settings have. See setting_parser.h.
#pragma once

#include "app/settings/setting_parser.h"
#include "app/settings/settings.h"

namespace labport::app::parsers {

// Each of these two turns the other off.
[[nodiscard]] SettingParser data_directory(Settings& settings);
[[nodiscard]] SettingParser demo(Settings& settings);
[[nodiscard]] SettingParser output_directory(Settings& settings);
// For dataframe exports. If a weaker place has set the output directory, it replaces that too.
[[nodiscard]] SettingParser export_directory(Settings& settings);

[[nodiscard]] SettingParser project_directory(ProjectSettings& project);
[[nodiscard]] SettingParser chat_provider(std::optional<chat::Provider>& member);
[[nodiscard]] SettingParser storage_provider(bool& on_disk);

// `[HOST:]PORT`, which also chooses HTTP as the transport.
[[nodiscard]] SettingParser http_address(Transport& transport, http::BindAddress& address);
[[nodiscard]] SettingParser endpoint_path(std::string& member);
[[nodiscard]] SettingParser public_url(std::optional<net::Url>& member);
[[nodiscard]] SettingParser session_mode(bool& enabled);

// Syslog's levels, which may be shortened to three letters or more.
[[nodiscard]] SettingParser syslog_level(runtime::LogLevel& member);
// The levels of Overture's server. Other programs use its variable's name too, so an unknown level
// is an error only if `strict`.
[[nodiscard]] SettingParser overture_log_level(runtime::LogLevel& member, bool strict);

[[nodiscard]] SettingParser mebibytes(std::int64_t& member_bytes, std::int64_t min);
// The path of a PEM file. The member gets the file's text.
[[nodiscard]] SettingParser pem_file(std::string& member);
[[nodiscard]] SettingParser all_proxies(net::ClientSettings& client);
[[nodiscard]] SettingParser brapi_base_url(std::optional<net::Url>& member);

// Item parsers for list().
[[nodiscard]] Result<std::string> parse_origin(const std::string& item);
[[nodiscard]] Result<std::string> parse_host(const std::string& item);
[[nodiscard]] Result<std::string> parse_scope(const std::string& item);

}  // namespace labport::app::parsers
