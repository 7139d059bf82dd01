#include "tables/workbook/compound_file.h"

#include <map>
#include <vector>

#include "base/bytes.h"
#include "base/text.h"
#include "tables/reasons.h"

namespace labport::tables {
namespace {

constexpr std::uint32_t kEndOfChain = 0xFFFF'FFFE;
constexpr std::uint32_t kNoEntry = 0xFFFF'FFFF;
constexpr std::size_t kHeaderBytes = 512;
constexpr std::size_t kDirectoryEntryBytes = 128;
constexpr std::size_t kMiniSectorBytes = 64;

std::uint32_t word_at(std::string_view bytes, std::size_t offset) {
  return load<std::uint32_t>(bytes.substr(offset), 0);
}

// One entry of the directory. The entries of a folder form a binary tree.
struct StreamEntry {
  std::string_view bytes;

  // Enough for the ASCII names that are looked for.
  [[nodiscard]] std::string name() const {
    std::string letters;
    for (std::size_t i = 0; i < 64 && bytes[i] != '\0'; i += 2) letters += bytes[i];
    return to_lower(letters);
  }
  [[nodiscard]] std::uint32_t left() const { return word_at(bytes, 68); }
  [[nodiscard]] std::uint32_t right() const { return word_at(bytes, 72); }
  [[nodiscard]] std::uint32_t child() const { return word_at(bytes, 76); }
  [[nodiscard]] std::uint32_t first_sector() const { return word_at(bytes, 116); }
  [[nodiscard]] std::uint32_t size() const { return word_at(bytes, 120); }
};

class CompoundFile {
 public:
  explicit CompoundFile(const SourceFile& file) : file_(file) {}

  Result<std::string> workbook_stream() {
    header_ = TRY(file_.read_text(0, kHeaderBytes));
    if (header_.size() < kHeaderBytes) return damaged();
    const auto sector_shift = load<std::uint16_t>(header_.substr(30), 0);
    if (sector_shift != 9 && sector_shift != 12) return damaged();
    sector_bytes_ = std::size_t{1} << sector_shift;
    TRY(read_allocation_table());
    const std::string directory = TRY(read_chain(word_at(header_, 48)));
    const auto streams = TRY(top_level_entries(directory));
    if (streams.contains("encryptedpackage")) {
      return fail(kUnsupportedTable, "{} is protected by a password.", quote(file_.name()));
    }
    const auto found = streams.find(streams.contains("workbook") ? "workbook" : "book");
    if (found == streams.end()) {
      return fail(kUnsupportedTable, "{} is an Office document with no workbook in it.",
                  quote(file_.name()));
    }
    const StreamEntry& entry = found->second;
    std::string stream =
        TRY(entry.size() < word_at(header_, 56) ? read_small_stream(StreamEntry{directory}, entry)
                                                : read_chain(entry.first_sector()));
    if (stream.size() < entry.size()) return damaged();
    stream.resize(entry.size());
    return stream;
  }

 private:
  [[nodiscard]] std::unexpected<Error> damaged() const {
    return fail(kBadTable, "{} is not a whole xls workbook: it is cut short or damaged.",
                quote(file_.name()));
  }

  // Some writers do not fill the file's last sector, so only that one may be short.
  [[nodiscard]] Result<std::string> read_sector(std::uint32_t number) const {
    const std::uint64_t offset = (std::uint64_t{number} + 1) * sector_bytes_;
    if (offset >= file_.stamp().size) return damaged();
    return file_.read_text(offset, sector_bytes_);
  }

  // The header lists the table's first sectors, and a chain of further lists the rest.
  Result<void> read_allocation_table() {
    const std::size_t count = word_at(header_, 44);
    if (count > file_.stamp().size / sector_bytes_) return damaged();
    std::string list = header_.substr(76);
    for (std::uint32_t next = word_at(header_, 68); list.size() < count * 4;) {
      const std::string more = TRY(read_sector(next));
      if (more.size() < sector_bytes_) return damaged();
      list.append(more, 0, sector_bytes_ - 4);
      next = word_at(more, sector_bytes_ - 4);
    }
    for (std::size_t i = 0; i < count; ++i) {
      if (allocation_table_.size() % sector_bytes_ != 0) return damaged();
      allocation_table_ += TRY(read_sector(word_at(list, i * 4)));
    }
    return {};
  }

  // Joins a chain of sectors. `table` gives the number of the one that follows each.
  template <class Read>
  Result<std::string> join_chain(std::string_view table, std::uint32_t first, std::size_t each,
                                 const Read& read) const {
    std::string bytes;
    std::vector<bool> seen(table.size() / 4);
    for (std::uint32_t at = first; at != kEndOfChain; at = load<std::uint32_t>(table, at)) {
      if (at >= seen.size() || seen[at] || bytes.size() % each != 0) return damaged();
      seen[at] = true;
      bytes += TRY(read(at));
    }
    return bytes;
  }

  [[nodiscard]] Result<std::string> read_chain(std::uint32_t first) const {
    return join_chain(allocation_table_, first, sector_bytes_,
                      [&](std::uint32_t at) { return read_sector(at); });
  }

  // Small streams share the stream of the root entry, in small sectors with a table of their own.
  [[nodiscard]] Result<std::string> read_small_stream(const StreamEntry& root,
                                                      const StreamEntry& entry) const {
    const std::string sectors = TRY(read_chain(root.first_sector()));
    const std::string table = TRY(read_chain(word_at(header_, 60)));
    return join_chain(table, entry.first_sector(), kMiniSectorBytes,
                      [&](std::uint32_t at) -> Result<std::string> {
                        if (at * kMiniSectorBytes >= sectors.size()) return damaged();
                        return sectors.substr(at * kMiniSectorBytes, kMiniSectorBytes);
                      });
  }

  // Not those in folders, where an embedded workbook has a stream of the same name.
  [[nodiscard]] Result<std::map<std::string, StreamEntry>> top_level_entries(
      std::string_view directory) const {
    std::vector<bool> seen(directory.size() / kDirectoryEntryBytes);
    if (seen.empty()) return damaged();
    std::map<std::string, StreamEntry> entries;
    for (std::vector pending{StreamEntry{directory}.child()}; !pending.empty();) {
      const std::uint32_t at = pending.back();
      pending.pop_back();
      if (at == kNoEntry) continue;
      if (at >= seen.size() || seen[at]) return damaged();
      seen[at] = true;
      const StreamEntry entry{directory.substr(at * kDirectoryEntryBytes)};
      entries.emplace(entry.name(), entry);
      pending.insert(pending.end(), {entry.left(), entry.right()});
    }
    return entries;
  }

  const SourceFile& file_;
  std::string header_;
  std::size_t sector_bytes_ = 0;
  std::string allocation_table_;
};

}  // namespace

Result<std::string> read_workbook_stream(const SourceFile& file) {
  return CompoundFile(file).workbook_stream();
}

}  // namespace labport::tables
