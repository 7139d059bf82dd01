#include "net/settings.h"

#include <fstream>
#include <sstream>

#include "base/platform.h"

namespace labport::net {
namespace {

std::string text_of(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return std::move(text).str();
}

}  // namespace

CaCertificates find_ca_certificates(const ClientSettings& settings) {
  std::string file = settings.system_ca_file;
  if (file.empty()) file = platform::system_ca_file();
  if (settings.extra_ca_pem.empty()) return {.file = std::move(file)};
  return {.pem = settings.extra_ca_pem + "\n" + text_of(file)};
}

}  // namespace labport::net
