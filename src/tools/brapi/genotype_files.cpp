#include "tools/brapi/genotype_files.h"

#include <algorithm>

#include "base/text.h"
#include "workspace/store/export_file.h"
#include "workspace/store/export_mark.h"

namespace labport::tools::breeding {
namespace {

constexpr std::size_t kBytesWrittenAtOnce = std::size_t{1} << 18U;

}  // namespace

Result<GenotypeFiles> GenotypeFiles::create(const workspace::Transaction& transaction,
                                            const std::string& filename,
                                            const std::vector<std::string>& endings) {
  const std::string given = fs::path(filename).extension();
  const bool has_ending = std::ranges::contains(endings, to_lower(given));
  if (!has_ending) TRY(workspace::check_export_ending(filename, endings.front().substr(1)));
  const std::string stem = filename.substr(0, filename.size() - (has_ending ? given.size() : 0));
  GenotypeFiles files;
  for (const std::string& ending : endings) {
    const std::string name = to_lower(given) == ending ? filename : stem + ending;
    const fs::path path = TRY(workspace::new_export_path(transaction, name));
    files.drafts_.push_back({.path = path, .file = TRY(AtomicFile::create(path))});
  }
  return files;
}

brapi::WriteText GenotypeFiles::writer(std::size_t index, const Work& work) {
  return [&draft = drafts_.at(index), &work](std::string_view text) -> Result<void> {
    draft.unwritten += text;
    if (draft.unwritten.size() < kBytesWrittenAtOnce) return {};
    TRY(work.check());
    TRY(draft.file.append(draft.unwritten));
    draft.unwritten.clear();
    return {};
  };
}

Result<std::vector<GenotypeFile>> GenotypeFiles::publish() && {
  for (Draft& draft : drafts_) TRY(draft.file.append(draft.unwritten));
  std::vector<GenotypeFile> published;
  for (Draft& draft : drafts_) {
    const auto size = static_cast<std::int64_t>(draft.file.size());
    if (Result<void> named = std::move(draft.file).publish(); !named) {
      std::error_code ignored;
      for (const GenotypeFile& file : published) fs::remove(file.path, ignored);
      return std::unexpected(std::move(named).error());
    }
    workspace::mark_as_export(draft.path);
    published.push_back({.path = draft.path, .filename = draft.path.filename(), .sizeBytes = size});
  }
  return published;
}

}  // namespace labport::tools::breeding
