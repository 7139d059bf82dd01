#include "web/page_files.h"

#include <fmt/format.h>
#include <libdeflate.h>

#include <boost/algorithm/string/replace.hpp>
#include <memory>
#include <stdexcept>

#include "base/crypto.h"
#include "base/text.h"
#include "web/page_pack.h"

namespace labport::web {
namespace {

// Removes the text up to `end`, and `end` too, from `rest`.
std::string_view take_until(std::string_view& rest, char end) {
  const std::string_view taken = rest.substr(0, rest.find(end));
  rest = rest.substr(taken.size() + 1);
  return taken;
}

std::size_t take_size(std::string_view& rest, char end) {
  return static_cast<std::size_t>(parse_integer(take_until(rest, end)).value_or(0));
}

std::string inflated(const PageFile& file) {
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  std::string text(file.size, '\0');
  if (!inflater ||
      libdeflate_gzip_decompress(inflater.get(), file.gzipped.data(), file.gzipped.size(),
                                 text.data(), text.size(), nullptr) != LIBDEFLATE_SUCCESS) {
    throw std::runtime_error("The page that is compiled in cannot be read.");
  }
  return text;
}

std::string media_type_of(std::string_view path) {
  if (path.ends_with(".js")) return "text/javascript; charset=utf-8";
  if (path.ends_with(".css")) return "text/css; charset=utf-8";
  if (path.ends_with(".svg")) return "image/svg+xml";
  return "text/plain; charset=utf-8";
}

}  // namespace

std::vector<PageFile> page_files() {
  std::vector<PageFile> files;
  for (std::string_view rest = page_pack(); !rest.empty();) {
    PageFile& file = files.emplace_back();
    file.path = take_until(rest, ' ');
    file.size = take_size(rest, ' ');
    const std::size_t gzipped_size = take_size(rest, '\n');
    file.gzipped = rest.substr(0, gzipped_size);
    rest = rest.substr(gzipped_size);
  }
  return files;
}

http::Response asset_response(const PageFile& file, const http::RequestHead& request) {
  const bool takes_gzip = request.header("accept-encoding").value_or("").contains("gzip");
  const bool is_hashed = file.path.contains('-');
  http::Response response{
      .headers = {{"Content-Type", media_type_of(file.path)},
                  {"X-Content-Type-Options", "nosniff"},
                  {"Cache-Control", is_hashed ? "max-age=31536000, immutable" : "no-cache"},
                  {"Vary", "Accept-Encoding"}},
      .body = takes_gzip ? std::string(file.gzipped) : inflated(file)};
  if (takes_gzip) response.headers.emplace_back("Content-Encoding", "gzip");
  return response;
}

http::Response document_response(const PageFile& index,
                                 const std::vector<std::string>& other_origins) {
  // The SQL editor makes a style element, which the nonce admits. No inline script is admitted.
  const std::string nonce = random_id();
  std::string policy = fmt::format(
      "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{}'; img-src 'self' blob: "
      "data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; connect-src 'self'",
      nonce);
  for (const std::string& origin : other_origins) policy += ' ' + origin;
  return {.headers = {{"Content-Type", "text/html; charset=utf-8"},
                      {"Content-Security-Policy", std::move(policy)},
                      {"X-Content-Type-Options", "nosniff"},
                      {"Referrer-Policy", "same-origin"},
                      {"Cache-Control", "no-store"}},
          .body = boost::replace_all_copy(inflated(index), "LABPORT_NONCE", nonce)};
}

std::string app_document(std::string_view tool) {
  for (const PageFile& file : page_files()) {
    if (file.path == kAppFile)
      return boost::replace_first_copy(inflated(file), "LABPORT_TOOL", tool);
  }
  throw std::runtime_error("The views are not compiled in.");
}

}  // namespace labport::web
