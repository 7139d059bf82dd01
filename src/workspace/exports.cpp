#include "workspace/exports.h"

#include <algorithm>

#include "base/atomic_file.h"
#include "base/bytes.h"
#include "base/text.h"
#include "workspace/reasons.h"

namespace labport::workspace {

Result<void> copy_bytes(const SourceFile& file, const Work& work,
                        const std::function<Result<void>(std::string_view)>& take) {
  Scratch scratch;
  const std::span<char> buffer = scratch.room(1 << 20);
  for (std::uint64_t offset = 0;;) {
    TRY(work.check());
    const std::size_t size = TRY(file.read_at(offset, buffer));
    if (size == 0) return file.check_unchanged();
    TRY(take({buffer.data(), size}));
    offset += size;
    work.report({.stage = "copying", .done = offset, .total = file.stamp().size});
  }
}

Result<void> check_filename(std::string_view name) {
  const auto is_barred = [](char c) { return c == '/' || c == '\\' || (c >= '\0' && c < ' '); };
  if (name.empty() || name.size() > 255 || name.starts_with('.') || name.contains("..") ||
      std::ranges::any_of(name, is_barred)) {
    return fail(
        kInvalidFilename,
        "{} is too long, begins with a dot, or holds a slash, \"..\" or a control character.",
        quote(name));
  }
  return {};
}

Result<void> Exports::publish(const fs::path& draft, const fs::path& destination,
                              const Source& source, Time expires_at, const Work& work) {
  {
    AtomicFile file = TRY(AtomicFile::create(destination));
    TRY(copy_bytes(TRY(SourceFile::open(draft, "the export")), work,
                   [&](std::string_view bytes) { return file.append(bytes); }));
    remove_if([&](const fs::path& path, const Record& record) {
      return path == destination && record.source == source;
    });
    TRY(std::move(file).publish());
  }
  // Only now: removing the hidden name has changed the stamp.
  const FileStamp stamp = TRY(FileStamp::of(destination));
  const std::scoped_lock lock(mutex_);
  records_[destination] = {.source = source, .stamp = stamp, .expires_at = expires_at};
  return {};
}

void Exports::remove(const Source& source) {
  remove_if([&](const fs::path&, const Record& record) { return record.source == source; });
}

void Exports::sweep() {
  const Time now = Time::clock::now();
  remove_if([&](const fs::path&, const Record& record) { return record.expires_at <= now; });
}

void Exports::remove_if(const std::function<bool(const fs::path&, const Record&)>& unwanted) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(records_, [&](const auto& entry) {
    const auto& [path, record] = entry;
    if (!unwanted(path, record)) return false;
    std::error_code ignored;
    if (!fs::is_symlink(path, ignored) && FileStamp::of(path) == record.stamp) {
      fs::remove(path, ignored);
    }
    return true;
  });
}

}  // namespace labport::workspace
