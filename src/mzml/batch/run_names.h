// What the names of files say about the runs in them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace labport::mzml {

// An mzML file's name as the instrument's sequence has it: "QC_1" of "day2/QC_1.raw.mzML.gz".
[[nodiscard]] std::string_view run_name_of(std::string_view path);

// The name without folder and ending, if the ending is that of a vendor's run, such as .raw or .d,
// or of another open format, such as .mzXML.
[[nodiscard]] std::optional<std::string_view> other_format_run_name(std::string_view path,
                                                                    bool is_directory);

struct OtherFormatRun {
  std::string path;
  std::string run_name;
};

// The paths of `others` that have no conversion among `mzml_files`. A conversion has the same run
// name in any letter case. It lies beside its source, or in a folder with no source of that name.
[[nodiscard]] std::vector<std::string> unconverted_runs(std::span<const OtherFormatRun> others,
                                                        std::span<const std::string> mzml_files);

}  // namespace labport::mzml
