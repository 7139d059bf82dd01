// The page's own files, which are compiled in, and the responses that carry them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "http/pending_request.h"

namespace labport::web {

struct PageFile {
  std::string_view path;  // Without a leading slash.
  std::size_t size = 0;
  std::string_view gzipped;
};

inline constexpr std::string_view kIndexFile = "index.html";
inline constexpr std::string_view kAppFile = "app.html";  // It is read over MCP, not HTTP.

// It touches only the line before each file, so it costs a start next to nothing.
[[nodiscard]] std::vector<PageFile> page_files();

// A script, style sheet or picture. Its name holds a hash of its content, so it is cached for good.
[[nodiscard]] http::Response asset_response(const PageFile& file, const http::RequestHead& request);

// The document, under a policy that lets it load only its own files, and call only its own server
// and `other_origins`.
[[nodiscard]] http::Response document_response(const PageFile& index,
                                               const std::vector<std::string>& other_origins);

// The whole document in which a host with MCP Apps shows a result of `tool`.
[[nodiscard]] std::string app_document(std::string_view tool);

}  // namespace labport::web
