#include "mzml/index/run_index.h"

#include <algorithm>
#include <map>

#include "base/base64.h"
#include "base/text.h"
#include "mzml/arrays/format.h"
#include "mzml/reasons.h"

namespace labport::mzml {
namespace {

std::size_t hash_of(std::string_view id) { return std::hash<std::string_view>()(id); }

bool is_read_for_tables(Node param) {
  return ParamLocations::reads(param) || AcquisitionParams::reads(param);
}

}  // namespace

class RunIndex::IndexBatch final : public RecordBatch {
 public:
  explicit IndexBatch(RunIndex& index) : index_(index) {}

  Result<void> add(const Record& record) override {
    if (index_.scope_ == IndexScope::tables && record.kind == RecordKind::spectrum) {
      add_acquisition(record);
    }
    if (!record.layout) return add_with_locations(record, ParamLocations(record));
    return add_with_locations(record, locations_.try_emplace(*record.layout, record).first->second);
  }

  void commit() override {
    for (const RecordKind kind : kRecordKinds) {
      IdHashes& ids = index_.ids_[kind];
      for (const std::size_t hash : id_hashes_[kind]) ids.emplace_back(hash, ids.size());
    }
    std::ranges::move(spectra_, std::back_inserter(index_.spectra_));
    std::ranges::move(acquisitions_, std::back_inserter(index_.acquisitions_));
    index_.acquisition_flaws_.append(acquisition_flaws_);
    std::ranges::move(chromatograms_, std::back_inserter(index_.chromatograms_));
    for (const auto& [term, count] : arrays_.types) index_.spectrum_arrays_.types[term] += count;
    for (const auto& [term, count] : arrays_.compressions) {
      index_.spectrum_arrays_.compressions[term] += count;
    }
    index_.array_count_ += array_count_;
    index_.memory_bytes_ += memory_bytes_;
    index_.flaws_.append(flaws_);
  }

 private:
  void add_acquisition(const Record& spectrum) {
    acquisitions_.push_back(
        spectrum.layout ? acquisition_params_.try_emplace(*spectrum.layout, spectrum.node)
                              .first->second.read(spectrum, acquisition_flaws_)
                        : AcquisitionParams(spectrum.node).read(spectrum, acquisition_flaws_));
    memory_bytes_ += acquisitions_.back().memory_bytes();
  }

  Result<void> add_with_locations(const Record& record, const ParamLocations& locations) {
    record.count_flaws(flaws_);
    SpectrumFacts* facts = nullptr;
    if (record.kind == RecordKind::spectrum) {
      facts = &spectra_.emplace_back(read_facts(record, locations.params, flaws_));
      memory_bytes_ += facts->memory_bytes();
    } else {
      chromatograms_.push_back(location_of_record(record));
      memory_bytes_ += chromatograms_.back().memory_bytes();
    }
    id_hashes_[record.kind].push_back(hash_of(record.id()));
    for (const ParamLocations::Array& array : locations.arrays) {
      ++array_count_;
      TRY(check_text_length(record, array.node));
      if (facts != nullptr) count_format(array.format, *facts);
    }
    return {};
  }

  void count_format(const ArrayFormat& format, SpectrumFacts& facts) {
    ++arrays_.types[format.type];
    ++arrays_.compressions[format.compression];
    facts.has_mz_array |= format.type == MsTerm::mz_array;
    facts.has_mobility_array |= is_mobility_array(format.type);
  }

  // The scanner jumps over array text. If damage runs from one array into a later one, the jump
  // swallows the records between, and only its length shows it.
  Result<void> check_text_length(const Record& record, Node array) {
    const std::string_view binary = record.binary(array).value_or("");
    const auto declared = parse_integer(attribute(array, "encodedLength"));
    if (declared == std::ssize(binary)) return {};
    const std::string characters = base64_characters(binary);
    if (!has_only_base64_characters(characters)) {
      return fail(kCorruptFile, "The array text of {} holds bytes that are not base64.",
                  record.label());
    }
    if (declared && declared != std::ssize(characters)) {
      flaws_.add(Flaw::wrong_encoded_length, record.label());
    }
    return {};
  }

  RunIndex& index_;
  std::map<std::size_t, ParamLocations> locations_;  // These two are by layout.
  std::map<std::size_t, AcquisitionParams> acquisition_params_;
  Spectra spectra_;
  std::vector<Acquisition> acquisitions_;
  FlawCounts acquisition_flaws_;
  std::vector<RecordLocation> chromatograms_;
  // Hashes and sizes are taken here, while a record is in its thread's cache.
  ByKind<std::vector<std::size_t>> id_hashes_;
  std::size_t memory_bytes_ = 0;
  ArrayCounts arrays_;
  std::uint64_t array_count_ = 0;
  FlawCounts flaws_;
};

Result<std::shared_ptr<const RunIndex>> RunIndex::build(const SourceFile& file,
                                                        const ReadOptions& options,
                                                        const Work& work, IndexScope scope) {
  auto index = std::make_shared<RunIndex>();
  index->scope_ = scope;
  RunHeader& header = *index->header_;
  header.container = TRY(ContainerFormat::of(file, options));
  const FilePassHooks hooks{
      .stage = "reading records",
      .reads = scope == IndexScope::tables ? is_read_for_tables : ParamLocations::reads,
      .new_batch = [&] { return std::make_unique<IndexBatch>(*index); }};
  TRY(read_whole_file(file, header, hooks, options, work));

  index->flaws_.append(header.outline.flaws);
  if (!TRY(header.groups->expand(header.outline.mzml()))) {
    index->flaws_.add(Flaw::undefined_group, "the header");
  }
  for (const RecordKind kind : kRecordKinds) {
    TRY(work.check());
    TRY(index->check_declared_count(kind));
    index->index_ids(kind);
  }

  index->measure_memory();
  return index;
}

Result<void> RunIndex::check_declared_count(RecordKind kind) {
  const auto declared = parse_integer(attribute(header_->outline.list(kind), "count"));
  if (!declared || std::cmp_equal(*declared, count(kind))) return {};
  const std::string mismatch = fmt::format("The {} declares {} records but holds {}",
                                           list_tag_of(kind), *declared, count(kind));
  // A wrong count alone is common in edited files, and so is a writer that gets every length wrong.
  // Too few records together with a few wrong lengths means that part of the file is lost.
  const std::uint64_t wrong_lengths = flaws_.count(Flaw::wrong_encoded_length);
  if (std::cmp_greater(*declared, count(kind)) && wrong_lengths > 0 &&
      wrong_lengths * 2 <= array_count_) {
    return fail(kCorruptFile, "{}, and an array is not its declared length: a part is missing.",
                mismatch);
  }
  wrong_counts_.add(
      {.kind = "wrong_record_count", .text = mismatch + "; answers cover those that it holds."});
  return {};
}

void RunIndex::index_ids(RecordKind kind) {
  IdHashes& ids = ids_[kind];
  std::erase_if(ids, [&, no_id = hash_of("")](const auto& entry) {
    return entry.first == no_id && location(kind, entry.second).id.empty();
  });
  ids.shrink_to_fit();
  std::ranges::sort(ids);
  std::vector<std::size_t> repeats;
  for (std::size_t i = 1; i < ids.size(); ++i) {
    const auto [hash, position] = ids[i];
    if (hash == ids[i - 1].first &&
        location(kind, position).id == location(kind, ids[i - 1].second).id) {
      repeats.push_back(position);
    }
  }
  std::ranges::sort(repeats);
  for (const std::size_t position : repeats) {
    flaws_.add(Flaw::duplicate_id, fmt::format("{} {} at position {}", tag_of(kind),
                                               quote(location(kind, position).id), position));
  }
}

void RunIndex::measure_memory() {
  constexpr std::size_t kNodeBytesPerTextByte = 4;
  constexpr std::size_t kFixedBytes = std::size_t{128}
                                      << 10U;  // pugixml and Spectra take whole blocks.
  memory_bytes_ += kFixedBytes + (header_->outline.text_bytes * kNodeBytesPerTextByte);
  memory_bytes_ += (spectra_.size() + chromatograms_.size()) * sizeof(IdHashes::value_type);
  if (const auto& checkpoints = header_->container.checkpoints) {
    memory_bytes_ += checkpoints->memory_bytes();
  }
}

Caveats RunIndex::caveats(FlawDetail detail) const {
  Caveats caveats = wrong_counts_;
  caveats.append(flaws_.caveats(detail));
  return caveats;
}

std::size_t RunIndex::count(RecordKind kind) const {
  return kind == RecordKind::spectrum ? spectra_.size() : chromatograms_.size();
}

const RecordLocation& RunIndex::location(RecordKind kind, std::size_t position) const {
  return kind == RecordKind::spectrum ? spectra_.at(position).location
                                      : chromatograms_.at(position);
}

std::vector<std::size_t> RunIndex::find(RecordKind kind, std::string_view id) const {
  std::vector<std::size_t> positions;
  for (const auto& [hash, position] :
       std::ranges::equal_range(ids_[kind], hash_of(id), {}, &IdHashes::value_type::first)) {
    if (location(kind, position).id == id) positions.push_back(position);
  }
  return positions;
}

}  // namespace labport::mzml
