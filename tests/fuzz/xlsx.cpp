// Any parts as an xlsx workbook, whether or not they claim to be labport's own export. They are
// archived here, so that no checksum turns an input away.
#include <zip.h>

#include "fuzz/table_checks.h"
#include "tables/workbook/exported_workbook.h"

namespace labport::fuzz {
namespace {

SourceFile archive_of(const std::map<std::string, std::string_view>& parts) {
  const fs::path path = scratch() / "input";
  fs::remove(path);
  zip_t* archive = zip_open(path.c_str(), ZIP_CREATE, nullptr);
  require(archive != nullptr, "the archive opens");
  for (const auto& [name, bytes] : parts) {
    zip_source_t* source = zip_source_buffer(archive, bytes.data(), bytes.size(), 0);
    const zip_int64_t index = zip_file_add(archive, name.c_str(), source, ZIP_FL_OVERWRITE);
    require(index >= 0, "a part is added");
    zip_set_file_compression(archive, static_cast<zip_uint64_t>(index), ZIP_CM_STORE, 0);
  }
  require(zip_close(archive) == 0, "the archive is written");
  return SourceFile::open(path, "input.xlsx").value();
}

}  // namespace

void try_input(std::string_view input) {
  const tables::Options options = take_options(input);
  auto parts = named_parts(input);
  std::erase_if(parts, [](const auto& part) { return part.first[0] == '\0'; });
  if (parts.empty()) return;
  const SourceFile file = archive_of(parts);
  StoredRows table;
  if (!tables::is_exported_workbook(file, options)) {
    std::ignore = read_checked(file, options, table);
  } else if (accepted(tables::read_exported_workbook(file, options, table))) {
    for (const StoredRow& row : table.rows) {
      require(row.size() == table.columns.size(), "a row has a cell for each column");
    }
  }
}

}  // namespace labport::fuzz
