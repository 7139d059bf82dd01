#include "base/locked_file.h"

#include <gtest/gtest.h>

#include <cerrno>

#include "base/temp_directory.h"

namespace labport::test {
namespace {

TEST(LockedFile, IsAbandonedOnlyOnceItsWriterHasGone) {
  const Result<TempDirectory> directory = TempDirectory::create();
  ASSERT_TRUE(directory);
  const auto path = [&] { return directory->path() / "draft"; };
  EXPECT_FALSE(lock_if_abandoned(path())) << "There is no such file yet.";

  std::optional<LockedFile> writer = create_locked(path, 0600);
  ASSERT_TRUE(writer);
  EXPECT_FALSE(lock_if_abandoned(path()));
  writer.reset();
  EXPECT_TRUE(lock_if_abandoned(path()));

  EXPECT_FALSE(create_locked(path, 0600));
  EXPECT_EQ(errno, EEXIST);
}

}  // namespace
}  // namespace labport::test
