#include "base/data_root.h"

#include <algorithm>

#include "base/reasons.h"
#include "base/temp_directory.h"
#include "base/text.h"
#include "base/user_folders.h"

namespace labport {

Result<fs::path> existing_directory(const fs::path& directory) {
  std::error_code error;
  fs::path real = fs::canonical(with_home_expanded(directory), error);
  if (error || !fs::is_directory(real, error)) {
    return fail(kInvalidSetting, "{} is not an existing directory.", quote(directory.native()));
  }
  return real;
}

bool is_within(const fs::path& path, const fs::path& directory) {
  return std::ranges::mismatch(directory, path).in1 == directory.end();
}

Result<DataRoot> DataRoot::at(const fs::path& directory, IsPrivate is_private) {
  return DataRoot(TRY(existing_directory(directory)), std::move(is_private));
}

DataRoot DataRoot::for_owner_of(fs::path directory) const {
  DataRoot root = *this;
  root.owned_ = std::move(directory);
  return root;
}

bool DataRoot::is_private_entry(const fs::path& path) const {
  if (path.filename().native().starts_with('.') || TempDirectory::is_one(path)) return true;
  const bool owned = !owned_.empty() && (is_within(owned_, path) || is_within(path, owned_));
  return !owned && is_private_ && is_private_(path);
}

bool DataRoot::has_private_part(const fs::path& relative) const {
  fs::path path = root_;
  return std::ranges::any_of(relative, [&](const fs::path& part) {
    return part != "." && !part.empty() && is_private_entry(path /= part);
  });
}

Result<RootedPath> DataRoot::resolve(std::string_view path) const {
  if (path.contains('\0')) return fail(kInvalidArguments, "A path cannot hold a NUL character.");
  std::error_code error;
  // Past a part that does not exist, ".." is removed as text, which can uncover another link.
  // The first pass leaves no "..", so the second resolves every link that is left.
  fs::path real = fs::weakly_canonical(root_ / path, error);
  if (!error) real = fs::weakly_canonical(real, error);
  if (error) real = (root_ / path).lexically_normal();
  const fs::path relative = real.lexically_relative(root_);
  if (relative.empty() || *relative.begin() == "..") {
    return fail(kOutsideRoot, "{} is outside the data root.", quote(path));
  }
  if (has_private_part(relative)) {
    return fail(kPrivatePath,
                "{} is not served. Hidden files, settings, labport's own storage and other users' "
                "exports are private.",
                quote(path));
  }
  if (error) return fail(kFileNotFound, "Could not find {}: {}.", quote(path), error.message());
  return RootedPath{.absolute = std::move(real), .relative = relative.native()};
}

Result<SourceFile> DataRoot::open(std::string_view path) const {
  RootedPath resolved = TRY(resolve(path));
  return SourceFile::open(resolved.absolute, std::move(resolved.relative));
}

Result<std::vector<DirectoryEntry>> DataRoot::list(const RootedPath& directory) const {
  std::error_code error;
  if (!fs::is_directory(directory.absolute, error)) {
    return fail(kFileNotFound, "There is no directory {}.", quote(directory.relative));
  }
  std::vector<DirectoryEntry> entries;
  std::size_t seen = 0;
  for (fs::directory_iterator entry(directory.absolute, error);
       !error && entry != fs::directory_iterator(); entry.increment(error)) {
    if (++seen > kMaxDirectoryEntries) {
      return fail(kDirectoryTooLarge, "{} has more than {} entries.", quote(directory.relative),
                  kMaxDirectoryEntries);
    }
    if (is_private_entry(entry->path())) continue;
    std::error_code unreadable;
    const bool is_directory = entry->is_directory(unreadable);
    if (!is_directory && !entry->is_regular_file(unreadable)) continue;
    std::string relative = entry->path().lexically_relative(root_).native();
    Result<RootedPath> target = entry->is_symlink(unreadable)
                                    ? resolve(relative)
                                    : RootedPath{.absolute = entry->path(), .relative = relative};
    if (!target) continue;
    entries.push_back({.relative = std::move(relative),
                       .target = *std::move(target),
                       .is_directory = is_directory});
  }
  if (error) {
    return fail(kIoError, "Could not list {}: {}.", quote(directory.relative), error.message());
  }
  std::ranges::sort(entries, {}, &DirectoryEntry::relative);
  return entries;
}

}  // namespace labport
