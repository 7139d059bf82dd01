// What every fuzz target shares. Each defines try_input().
#pragma once

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <string_view>

#include "base/file.h"
#include "base/temp_directory.h"

namespace labport::fuzz {

void try_input(std::string_view input);

inline void require(bool holds, std::string_view what) {
  if (holds) return;
  fmt::print(stderr, "Does not hold: {}\n", what);
  std::abort();
}

// Takes the first byte, so that the fuzzer also chooses how the rest is read.
inline std::size_t take_choice(std::string_view& input) {
  if (input.empty()) return 0;
  const auto choice = static_cast<unsigned char>(input.front());
  input.remove_prefix(1);
  return choice;
}

inline const fs::path& scratch() {
  static const TempDirectory directory = TempDirectory::create().value();
  return directory.path();
}

inline SourceFile file_of(std::string_view bytes) {
  // Some file systems flush a file that is truncated and written again.
  fs::remove(scratch() / "input");
  std::ofstream(scratch() / "input", std::ios::binary) << bytes;
  return SourceFile::open(scratch() / "input", "input").value();
}

}  // namespace labport::fuzz

// NOLINTNEXTLINE(readability-identifier-naming, misc-definitions-in-headers): libFuzzer's entry.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  labport::fuzz::try_input({data, size});
  return 0;
}
