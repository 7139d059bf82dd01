#include "mzml/cached/run_index_entry.h"

#include <algorithm>

#include "mzml/bytes/gzip_stream.h"
#include "mzml/cached/packing.h"

namespace labport::mzml {
namespace {

constexpr unsigned kRunIndexFormat = 1;

// Not as XML text, which would not give every tree back exactly.
void pack_children(Packer& packer, Node parent) {
  packer.pack(static_cast<std::size_t>(std::distance(parent.begin(), parent.end())));
  for (const Node child : parent.children()) {
    const bool is_element = child.type() == pugi::node_element;
    packer.pack(is_element);
    packer.pack(is_element ? child.name() : child.value());
    if (!is_element) continue;
    packer.pack(
        static_cast<std::size_t>(std::distance(child.attributes_begin(), child.attributes_end())));
    for (const pugi::xml_attribute one : child.attributes()) {
      packer.pack(one.name());
      packer.pack(one.value());
    }
    pack_children(packer, child);
  }
}

void unpack_children(Unpacker& unpacker, Node parent) {
  for (std::size_t children = unpacker.next_size(); children > 0; --children) {
    if (!unpacker.next<bool>()) {
      parent.append_child(pugi::node_pcdata).set_value(unpacker.next_text());
      continue;
    }
    Node child = parent.append_child(unpacker.next_text());
    for (std::size_t attributes = unpacker.next_size(); attributes > 0; --attributes) {
      pugi::xml_attribute one = child.append_attribute(unpacker.next_text());
      one.set_value(unpacker.next_text());
    }
    unpack_children(unpacker, child);
  }
}

template <class T>
void pack_array(cache::EntryWriter& writer, std::string_view name, const T& values) {
  Packer packer(writer, name);
  packer.pack(values);
  packer.finish();
}

// The records of an index are many, so a stop is heeded between them.
template <class Records>
Result<std::size_t> unpack_records(const cache::Entry& entry, std::string_view name,
                                   Records& records, const Work& work) {
  Unpacker unpacker(entry, name);
  std::size_t memory_bytes = 0;
  for (std::size_t left = unpacker.next_size(); left > 0 && !entry.is_damaged(); --left) {
    TRY(work.check());
    unpacker.unpack(records.emplace_back());
    memory_bytes += records.back().memory_bytes();
  }
  return memory_bytes;
}

void write_checkpoints(const GzipCheckpoints& checkpoints, cache::EntryWriter& writer) {
  std::vector<std::uint64_t> offsets;
  writer.begin_array("checkpoints");
  checkpoints.for_each_point([&](std::uint64_t offset, std::string_view bytes) {
    offsets.push_back(offset);
    writer.append(bytes);
  });
  writer.add("checkpoint offsets", offsets);
  writer.add("checkpoint spacing", std::array{checkpoints.spacing()});
}

Result<void> read_checkpoint(const cache::Entry& entry, std::uint64_t offset, std::span<char> out) {
  const auto offsets = TRY(entry.read<std::uint64_t>("checkpoint offsets"));
  const auto found = std::ranges::find(offsets, offset);
  if (found == offsets.end()) return fail(kIoError, "The entry was replaced by another.");
  const auto number = static_cast<std::size_t>(found - offsets.begin());
  std::ranges::copy(
      TRY(TRY(entry.array<char>("checkpoints")).read(number * out.size(), out.size())),
      out.begin());
  return {};
}

Result<std::shared_ptr<GzipCheckpoints>> stored_checkpoints(const cache::Entry& entry,
                                                            const cache::Cache& disk,
                                                            const cache::Key& key) {
  // The entry is opened anew each time, or every index in memory would hold a file descriptor.
  const auto load_point = [disk, key](std::uint64_t offset, std::span<char> out) {
    const auto reopened = disk.find(key);
    return reopened && read_checkpoint(*reopened, offset, out);
  };
  const std::uint64_t spacing = TRY(TRY(entry.array<std::uint64_t>("checkpoint spacing")).at(0));
  const auto offsets = TRY(entry.read<std::uint64_t>("checkpoint offsets"));
  return std::make_shared<GzipCheckpoints>(spacing, offsets, load_point);
}

}  // namespace

cache::Key RunIndexEntry::key(const SourceFile& file, const ReadOptions& options) {
  return cache::Key(kRunIndexKind, kRunIndexFormat)
      .add_source(file)
      .add_option("max_record_bytes", std::to_string(options.max_record_bytes))
      .add_option("inflater", GzipCheckpoints::point_format());
}

template <class Index, class Visit>
void RunIndexEntry::visit_plain_members(Index& index, const Visit& visit) {
  auto& [container, outline, groups] = *index.header_;
  visit(container.has_embedded_index);
  visit(container.utf16);
  visit(container.encoding);
  visit(outline.record_counts);
  visit(outline.text_bytes);
  visit(outline.flaws);
  visit(index.ids_);
  visit(index.spectrum_arrays_);
  visit(index.array_count_);
  visit(index.flaws_);
}

void RunIndexEntry::write(const RunIndex& index, cache::EntryWriter& writer) {
  const RunHeader& header = index.header();
  Packer packer(writer, "header");
  visit_plain_members(index, [&](const auto& member) { packer.pack(member); });
  packer.pack(index.wrong_counts_.all());
  pack_children(packer, header.outline.document.root());
  pack_children(packer, header.groups.value().list());
  packer.finish();
  pack_array(writer, "spectra", index.spectra_);
  pack_array(writer, "chromatograms", index.chromatograms_);
  if (index.scope_ == IndexScope::tables) {
    pack_array(writer, "acquisitions", index.acquisitions_);
    pack_array(writer, "acquisition flaws", index.acquisition_flaws_);
  }
  if (header.container.checkpoints) write_checkpoints(*header.container.checkpoints, writer);
}

std::shared_ptr<const RunIndex> RunIndexEntry::read(const cache::Cache& disk, const cache::Key& key,
                                                    const Work& work, IndexScope scope) {
  const std::shared_ptr<const cache::Entry> entry = disk.find(key);
  if (!entry || (scope == IndexScope::tables && !entry->has("acquisitions"))) return nullptr;
  auto index = std::make_shared<RunIndex>();
  index->scope_ = scope;
  RunHeader& header = *index->header_;

  Unpacker unpacker(*entry, "header");
  visit_plain_members(*index, [&](auto& member) { unpacker.unpack(member); });
  index->wrong_counts_ = Caveats(unpacker.next<std::vector<Caveat>>());
  unpack_children(unpacker, header.outline.document.root());
  pugi::xml_document with_groups;
  unpack_children(unpacker, with_groups.append_child("referenceableParamGroupList"));
  header.groups.emplace(with_groups);

  const Result<void> rest = [&]() -> Result<void> {
    index->memory_bytes_ += TRY(unpack_records(*entry, "spectra", index->spectra_, work));
    index->memory_bytes_ +=
        TRY(unpack_records(*entry, "chromatograms", index->chromatograms_, work));
    if (scope == IndexScope::tables) {
      index->memory_bytes_ +=
          TRY(unpack_records(*entry, "acquisitions", index->acquisitions_, work));
      Unpacker(*entry, "acquisition flaws").unpack(index->acquisition_flaws_);
    }
    if (entry->has("checkpoints")) {
      header.container.checkpoints = TRY(stored_checkpoints(*entry, disk, key));
    }
    return {};
  }();
  if (!rest || entry->is_damaged()) return nullptr;
  index->measure_memory();
  return index;
}

Result<CachedRunIndex> RunIndexEntry::read_or_build(const cache::Cache& disk,
                                                    const SourceFile& file,
                                                    const ReadOptions& options, const Work& work,
                                                    IndexScope scope) {
  const cache::Key entry_key = key(file, options);
  if (auto index = read(disk, entry_key, work, scope)) {
    TRY(file.check_unchanged());
    return CachedRunIndex{.index = std::move(index)};
  }
  Result<cache::EntryWriter> writer = disk.begin(entry_key, work);
  CachedRunIndex built{.index =
                           TRY(file.if_unchanged(RunIndex::build(file, options, work, scope)))};
  built.stored = writer.and_then([&](cache::EntryWriter& open) {
    write(*built.index, open);
    return std::move(open).publish();
  });
  return built;
}

}  // namespace labport::mzml
