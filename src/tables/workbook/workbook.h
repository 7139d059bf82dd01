// What the readers of xlsx and xls workbooks have in common.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tables/workbook/sheet.h"

namespace labport::tables {

struct SheetEntry {
  std::string name;
  bool hidden = false;
};

// An open workbook. The file and the options that it was opened with must outlive it.
class Workbook {
 public:
  Workbook() = default;
  Workbook(const Workbook&) = delete;
  Workbook& operator=(const Workbook&) = delete;
  Workbook(Workbook&&) = delete;
  Workbook& operator=(Workbook&&) = delete;
  virtual ~Workbook() = default;

  // Adds the cells and merges of `sheets[index]`. Fails if any of it is damaged or missing.
  [[nodiscard]] virtual Result<void> read_sheet(std::size_t index, Sheet& sheet) = 0;

  std::vector<SheetEntry> sheets;
  WorkbookStyles styles;
};

// `spill_path` is for the shared strings.
[[nodiscard]] Result<std::unique_ptr<Workbook>> open_xlsx(const SourceFile& file,
                                                          const fs::path& spill_path,
                                                          const Options& options);
[[nodiscard]] Result<std::unique_ptr<Workbook>> open_xls(const SourceFile& file,
                                                         const fs::path& spill_path,
                                                         const Options& options);

}  // namespace labport::tables
