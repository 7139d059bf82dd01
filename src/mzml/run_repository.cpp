#include "mzml/run_repository.h"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "base/parallel.h"
#include "base/span.h"
#include "base/text.h"
#include "mzml/index/in_file_index.h"
#include "mzml/reasons.h"

namespace labport::mzml {
namespace {

// Whether `wanted` is a field of `id`, as in "scan=7", or the value of one.
bool has_field(std::string_view id, std::string_view wanted) {
  for (const auto part : std::views::split(id, ' ')) {
    const std::string_view field(part);
    if (field == wanted || field.substr(field.find('=') + 1) == wanted) return true;
  }
  return false;
}

}  // namespace

bool has_mzml_suffix(std::string_view name) {
  const std::string lower = to_lower(name);
  return lower.ends_with(".mzml") || lower.ends_with(".mzml.gz") || lower.ends_with(".igz");
}

std::unexpected<Error> no_such_record(const RunIndex& index, RecordKind kind, std::string_view id,
                                      const Work& work) {
  constexpr std::size_t kMostShown = 3;
  std::vector<std::string> like;
  std::size_t like_count = 0;
  for (std::size_t position = 0; position < index.count(kind); ++position) {
    if (const Result<void> wanted = work.check(); !wanted) return std::unexpected(wanted.error());
    const std::string& other = index.location(kind, position).id;
    if (has_field(other, id) && like_count++ < kMostShown) like.push_back(quote(other));
  }
  std::string advice = "The file has none.";
  if (like_count > 1) {
    advice = fmt::format("It is ambiguous: {} ids contain it, such as {}.", like_count,
                         join(like, ", "));
  } else if (like_count == 1) {
    advice = fmt::format("Did you mean {}?", like.front());
  } else if (index.count(kind) > 0) {
    advice =
        fmt::format("The first of {} is {}.", index.count(kind), quote(index.location(kind, 0).id));
  }
  return fail(kRecordNotFound, "No {} has the id {}. {}", tag_of(kind), quote(id), advice);
}

Result<SourceFile> RunRepository::open(std::string_view path, std::string_view revision) const {
  SourceFile file = TRY(root_.open(path));
  if (!has_mzml_suffix(file.name())) {
    return fail(kNotMzml, "{} does not end in .mzML, .mzML.gz or .igz.", quote(file.name()));
  }
  if (!revision.empty() && revision != file.stamp().revision()) {
    return fail(kFileChanged, "{} is now at revision {}, not {}.", quote(file.name()),
                file.stamp().revision(), quote(revision));
  }
  return file;
}

Result<std::shared_ptr<const RunIndex>> RunRepository::index(const SourceFile& file,
                                                             const Work& work, IndexScope scope,
                                                             std::optional<std::size_t> threads) {
  ReadOptions options = options_;
  options.threads = threads.value_or(options.threads);
  return cache_.get(file, options, work, scope).transform_error([&](Error error) {
    // The reader's own messages say only where in a file the fault lies.
    if (error.reason.code == ErrorCode::validation) {
      error.message = fmt::format("Cannot read {}. {}", quote(file.name()), error.message);
    }
    return error;
  });
}

Result<std::optional<FoundRecord>> RunRepository::read_by_embedded_index(const SourceFile& file,
                                                                         RecordKind kind,
                                                                         std::string_view id,
                                                                         const Work& work) const {
  constexpr std::uint64_t kLikelyLength = std::uint64_t{64} << 10U;
  const auto header = std::make_shared<RunHeader>();
  header->container = TRY(ContainerFormat::of(file, options_));
  RecordLocation location{.id = std::string(id), .length = kLikelyLength};
  std::unique_ptr<ByteStream> stream;
  if (header->container.is_plain()) {
    const auto offset = offset_from_index_list(file, header->container, kind, id, options_, work);
    if (!offset) return std::nullopt;
    location.offset = *offset;
    stream = std::make_unique<PlainStream>(file);
  } else {
    const auto member = header->container.has_embedded_index
                            ? member_from_gzip_index(file, kind, id, work)
                            : std::nullopt;
    if (!member) return std::nullopt;
    stream = open_gzip_member(file, *member);
  }
  TRY(read_header(file, *header, options_, work));
  FoundRecord found{.reader = std::make_unique<RecordReader>(std::move(stream), header, options_)};
  found.record = TRY(found.reader->read(kind, location));
  // If the record has any flaw, read the whole file instead, which can explain it or prove damage.
  FlawCounts flaws = header->outline.flaws;
  found.record.count_flaws(flaws);
  if (kind == RecordKind::spectrum) std::ignore = read_facts(found.record, flaws);
  const auto has_declared_length = [&](Node array) {
    return parse_integer(attribute(array, "encodedLength")) ==
           std::ssize(found.record.binary(array).value_or(""));
  };
  if (!flaws.empty() || !std::ranges::all_of(found.record.arrays(), has_declared_length)) {
    return std::nullopt;
  }
  found.caveats.warn(
      "This record is where the file's own index points. The rest of the file is unchecked, so an "
      "earlier record may have the same id. summarize_run checks it all.");
  return found;
}

Result<FoundRecord> RunRepository::find(const SourceFile& file, RecordKind kind,
                                        std::string_view id, const Work& work) {
  const trace::Span span = trace::Span::reading(work, "read mzML record", file.stamp().size);
  // A smaller file is indexed in a few milliseconds, which also speeds up later calls.
  // The cache on disk is not asked, so that the answer and its warning do not depend on it.
  const std::uint64_t large_file_bytes = 2 * options_.segment_bytes;
  if (file.stamp().size > large_file_bytes && !cache_.find(file)) {
    if (auto hinted = read_by_embedded_index(file, kind, id, work); hinted && *hinted)
      return **std::move(hinted);
  }
  const std::shared_ptr<const RunIndex> run = TRY(span.noting(index(file, span.carried_by(work))));
  const std::vector<std::size_t> positions = run->find(kind, id);
  if (positions.empty()) return no_such_record(*run, kind, id, work);
  return span.noting(read_at(file, *run, kind, positions.front()));
}

Result<FoundRecord> RunRepository::read_at(const SourceFile& file, const RunIndex& index,
                                           RecordKind kind, std::size_t position) const {
  FoundRecord found{.caveats = index.caveats()};
  found.reader = TRY(RecordReader::open(file, index.shared_header(), options_));
  found.record = TRY(found.reader->read(kind, index.location(kind, position)));
  return found;
}

Result<void> RunRepository::read_each(const SourceFile& file, const RunIndex& index,
                                      RecordKind kind, std::span<const std::size_t> positions,
                                      const Work& work, const UseRecord& use) const {
  std::vector<std::size_t> order(positions.size());
  std::ranges::iota(order, std::size_t{0});
  std::ranges::sort(order, {}, [&](std::size_t i) { return positions[i]; });
  // Only seeks in gzip cost enough to be worth several threads.
  const std::size_t shares =
      std::min(index.header().container.checkpoints ? options_.threads : 1, order.size());
  const auto read_share = [&](std::size_t share) -> Result<void> {
    const auto reader = TRY(RecordReader::open(file, index.shared_header(), options_));
    for (std::size_t i = share * order.size() / shares; i < (share + 1) * order.size() / shares;
         ++i) {
      TRY(work.check());
      TRY(use(order[i], TRY(reader->read(kind, index.location(kind, positions[order[i]])))));
    }
    return {};
  };
  const trace::Span span = trace::Span::reading(work, "read mzML records", file.stamp().size);
  return span.noting(parallel_for(shares, shares, read_share));
}

}  // namespace labport::mzml
