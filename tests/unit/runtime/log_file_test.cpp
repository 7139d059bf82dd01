#include "runtime/log_file.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <fstream>

#include "support/files.h"
#include "support/results.h"

namespace labport::test {
namespace {

RC_GTEST_PROP(LogFile, KeepsTheNewestLinesInOrderWithinItsLimits, ()) {
  const Folder folder;
  const runtime::LogSettings settings{.directory = folder.path(),
                                      .file_bytes = *rc::gen::inRange<std::uint64_t>(1, 200),
                                      .older_files = *rc::gen::inRange<std::size_t>(1, 4)};
  const runtime::LogFile file = value_of(runtime::LogFile::open(settings));
  std::string written;
  for (int batches = *rc::gen::inRange(1, 8); batches > 0; --batches) {
    std::string batch;
    for (int lines = *rc::gen::inRange(1, 6); lines > 0; --lines) {
      batch += fmt::format("{:{}}\n", written.size() + batch.size(), *rc::gen::inRange(1, 60));
    }
    RC_ASSERT(file.append(batch).has_value());
    written += batch;
  }

  std::string kept;
  std::size_t files = 0;
  for (fs::path path = folder.path() / "labport.log"; fs::exists(path);
       path = folder.path() / fmt::format("labport.log.{}", ++files)) {
    std::ifstream stream(path);
    const std::string text(std::istreambuf_iterator<char>(stream), {});
    RC_ASSERT(text.ends_with('\n'));
    RC_ASSERT(text.size() <= settings.file_bytes || std::ranges::count(text, '\n') == 1);
    kept.insert(0, text);
  }
  RC_ASSERT(files <= settings.older_files + 1);
  RC_ASSERT(written.ends_with(kept));
  RC_ASSERT(kept == written || files == settings.older_files + 1);
}

}  // namespace
}  // namespace labport::test
