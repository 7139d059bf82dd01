#include "cache/key.h"

#include <algorithm>

#include "base/file_content.h"
#include "base/platform.h"
#include "base/version.h"

namespace labport::cache {
namespace {

constexpr std::string_view kEntryEnding = ".index";
constexpr std::size_t kDigestDigits = 32;

std::string digest_of(std::string_view text) {
  ContentHasher hasher;
  hasher.update(text);
  return hasher.finish();
}

// Two builds of one version may read a source differently.
const std::string& program_build() {
  static const std::string build = [] {
    const FileStamp program = FileStamp::of(platform::program_path()).value_or(FileStamp());
    return fmt::format("{} {} {}", kVersion, program.size, program.modified_ns);
  }();
  return build;
}

// Linux and Windows stamp files from a clock that ticks within 16 ms. A file system that keeps
// whole seconds may, like FAT, keep only even ones.
std::chrono::milliseconds tick_of(const FileStamp& stamp) {
  return std::chrono::milliseconds(stamp.changed_ns % 1'000'000'000 == 0 ? 2020 : 20);
}

}  // namespace

Key::Key(std::string_view kind, unsigned format_version)
    : kind_(kind), revisions_(fmt::format("{} {} {}", program_build(), kind, format_version)) {}

Key& Key::add_source(const fs::path& path, const FileStamp& stamp) {
  add_option("source", path.native());
  // The device is left out, as its number can change with each mount.
  revisions_ += fmt::format(" {}:{}", stamp.revision(), stamp.inode);
  // A time in the future comes from a file server whose clock is ahead.
  const std::chrono::system_clock::time_point changed{std::chrono::nanoseconds(stamp.changed_ns)};
  settled_at_ =
      std::max(settled_at_, std::min(changed, std::chrono::system_clock::now()) + tick_of(stamp));
  return *this;
}

Key& Key::add_option(std::string_view name, std::string_view value) {
  identity_ += fmt::format("{}:{}{}:{}", name.size(), name, value.size(), value);
  return *this;
}

std::string Key::file_name() const {
  return fmt::format("{}-{}{}", kind_, digest_of(identity_), kEntryEnding);
}

std::string Key::digest() const { return digest_of(fmt::format("{}\n{}", revisions_, identity_)); }

std::chrono::milliseconds Key::time_until_settled() const {
  using std::chrono::milliseconds;
  return std::max(std::chrono::ceil<milliseconds>(settled_at_ - std::chrono::system_clock::now()),
                  milliseconds(0));
}

std::string_view kind_of_file(std::string_view name) {
  const std::size_t dash = name.rfind('-');
  if (dash == std::string_view::npos || !name.ends_with(kEntryEnding) ||
      name.size() != dash + 1 + kDigestDigits + kEntryEnding.size()) {
    return {};
  }
  return name.substr(0, dash);
}

}  // namespace labport::cache
