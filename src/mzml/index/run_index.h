#pragma once

#include <boost/container/deque.hpp>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/file.h"
#include "base/work.h"
#include "mzml/index/acquisition.h"
#include "mzml/index/spectrum_facts.h"
#include "mzml/terms.h"
#include "mzml/xml/file_pass.h"

namespace labport::mzml {

// How many arrays have each type and each compression. MsTerm::none counts those that state none.
struct ArrayCounts {
  std::map<MsTerm, std::uint64_t> types;
  std::map<MsTerm, std::uint64_t> compressions;
};

// What an index serves. Each scope includes the one before, and costs more time and memory.
enum class IndexScope : std::uint8_t {
  search,  // Summaries, searches and finding records.
  tables,  // The tables of a batch, which also show each spectrum's Acquisition.
};

// The index of one revision of one file, from a single pass that decodes no array: its header, and
// the location and facts of each record. A damaged file has no index. Nothing is taken from the
// file's own index or counts. Built once, then shared as const among threads.
class RunIndex {
 public:
  // A deque grows without copying. std::deque would hold only two spectra in each block.
  using Spectra =
      boost::container::deque<SpectrumFacts, void,
                              boost::container::deque_options_t<boost::container::block_size<128>>>;

  [[nodiscard]] static Result<std::shared_ptr<const RunIndex>> build(
      const SourceFile& file, const ReadOptions& options, const Work& work,
      IndexScope scope = IndexScope::search);

  [[nodiscard]] IndexScope scope() const { return scope_; }
  [[nodiscard]] const RunHeader& header() const { return *header_; }
  [[nodiscard]] const std::shared_ptr<RunHeader>& shared_header() const { return header_; }
  [[nodiscard]] const Spectra& spectra() const { return spectra_; }
  [[nodiscard]] const ArrayCounts& spectrum_arrays() const { return spectrum_arrays_; }

  // What a reader of any answer about this file should know.
  [[nodiscard]] Caveats caveats(FlawDetail detail = FlawDetail::count_and_place) const;

  // These two need IndexScope::tables.
  [[nodiscard]] const Acquisition& acquisition(std::size_t position) const {
    return acquisitions_.at(position);
  }
  [[nodiscard]] const FlawCounts& acquisition_flaws() const { return acquisition_flaws_; }

  [[nodiscard]] std::size_t count(RecordKind kind) const;

  // `position` is zero-based file order, below count(kind).
  [[nodiscard]] const RecordLocation& location(RecordKind kind, std::size_t position) const;

  // The positions of the records with exactly this id, in file order. Ids can repeat.
  [[nodiscard]] std::vector<std::size_t> find(RecordKind kind, std::string_view id) const;

  [[nodiscard]] std::size_t memory_bytes() const { return memory_bytes_; }

 private:
  friend class RunIndexEntry;  // It must keep each member below.
  class IndexBatch;
  using IdHashes = std::vector<std::pair<std::size_t, std::size_t>>;  // Sorted (hash, position).

  void index_ids(RecordKind kind);
  [[nodiscard]] Result<void> check_declared_count(RecordKind kind);
  void measure_memory();

  std::shared_ptr<RunHeader> header_ = std::make_shared<RunHeader>();
  IndexScope scope_ = IndexScope::search;
  Spectra spectra_;
  std::deque<Acquisition> acquisitions_;
  // Apart from flaws_, so that no answer about a file depends on the scope that happens to be
  // cached.
  FlawCounts acquisition_flaws_;
  std::deque<RecordLocation> chromatograms_;
  ByKind<IdHashes> ids_;
  ArrayCounts spectrum_arrays_;
  std::uint64_t array_count_ = 0;
  FlawCounts flaws_;
  Caveats wrong_counts_;
  std::size_t memory_bytes_ = 0;
};

}  // namespace labport::mzml
