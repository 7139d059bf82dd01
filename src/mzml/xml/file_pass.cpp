#include "mzml/xml/file_pass.h"

#include <limits>
#include <mutex>

#include "base/parallel.h"
#include "base/text.h"
#include "mzml/reasons.h"
#include "mzml/xml/layout_cache.h"

namespace labport::mzml {
namespace {

constexpr std::uint64_t kEndOfFile = std::numeric_limits<std::uint64_t>::max();

// What one scanner found between two offsets.
struct Segment {
  // Some records of one kind, then the text that follows them.
  struct Step {
    RecordKind kind{};
    std::uint64_t records = 0;
    std::string text;
    std::uint64_t text_offset = 0;
  };

  std::uint64_t start = kEndOfFile;
  std::uint64_t end = kEndOfFile;
  std::vector<Step> steps;
  std::unique_ptr<RecordBatch> batch;
  Result<void> outcome;

  Result<void> add(const Record& record) {
    TRY(batch->add(record));
    if (steps.empty() || steps.back().kind != record.kind || !steps.back().text.empty()) {
      steps.push_back({.kind = record.kind});
    }
    ++steps.back().records;
    return {};
  }
};

Result<void> refuse_unless_xml(ByteStream& stream) {
  const std::string bytes = TRY(stream.read_text(1024));
  std::string_view start = bytes;
  if (start.starts_with("\xEF\xBB\xBF")) start.remove_prefix(3);
  if (bytes.empty()) return fail(kTruncatedFile, "The file is empty.");
  if (start = trim(start); !start.empty() && !start.starts_with('<')) {
    return fail(kNotMzml, "The file does not begin as XML does.");
  }
  return stream.seek(0);
}

// Feeds `outline` up to the first record.
Result<void> scan_header(Scanner& scanner, OutlineParser& outline, RunHeader& header,
                         const Work& work) {
  while (!scanner.at_record()) {
    TRY(work.check());
    const XmlFragment fragment = TRY(scanner.next());
    if (fragment.text.empty()) break;
    if (!fragment.is_doctype) {
      TRY(outline.feed(std::string(fragment.text), fragment.offset));
    } else if (fragment.text.contains("<!ATTLIST")) {
      return fail(kDtdNotSupported, "The file's DTD declares attributes, which can change values.");
    }
    // Records cannot follow the <indexList>, which may be long, so stop at it.
    if (!header.outline.document.document_element().child("indexList").empty()) break;
  }
  header.groups.emplace(header.outline.mzml());
  return {};
}

class FilePass {
 public:
  FilePass(const SourceFile& file, RunHeader& header, const FilePassHooks& hooks,
           const ReadOptions& options, const Work& work)
      : file_(file),
        header_(header),
        hooks_(hooks),
        options_(options),
        work_(work),
        outline_(header.outline, header.container.encoding, options, hooks.on_index_entry) {}

  Result<void> run() {
    std::unique_ptr<ByteStream> stream = TRY(header_.container.open(file_));
    TRY(refuse_unless_xml(*stream));
    const bool threaded = options_.threads > 1 && file_.stamp().size > options_.chunk_bytes;
    if (threaded && !header_.container.is_plain()) {
      stream = TRY(header_.container.open_with_read_ahead(file_, options_.chunk_bytes));
    }
    Scanner scanner(*stream, 0, options_);
    TRY(scan_header(scanner, outline_, header_, work_));
    if (hooks_.on_header) hooks_.on_header(header_.outline);
    next_ = scanner.offset();
    if (threaded && header_.container.is_plain()) {
      TRY(scan_in_parallel());
      TRY(scanner.seek(next_, options_.chunk_bytes));
    }
    while (next_ != kEndOfFile) TRY(merge(scan(scanner, next_ + options_.segment_bytes)));
    return outline_.finish();
  }

 private:
  // Scans up to the first record at or past `limit`, or less far if much text stands between
  // records.
  Segment scan(Scanner& scanner, std::uint64_t limit) const {
    Segment segment{.start = scanner.offset(), .batch = hooks_.new_batch()};
    segment.outcome = [&]() -> Result<void> {
      RecordParser parser(header_.container.encoding, *header_.groups, hooks_.strictness);
      LayoutCache layouts(*header_.groups, hooks_.reads);
      std::size_t text_bytes = 0;
      while (text_bytes < options_.segment_bytes &&
             (scanner.offset() < limit || !scanner.at_record())) {
        TRY(work_.check());
        if (const std::optional<Record> record = layouts.read(scanner)) {
          TRY(segment.add(*record));
          continue;
        }
        const XmlFragment fragment = TRY(scanner.next());
        if (fragment.text.empty()) return {};
        if (fragment.record) {
          TRY(segment.add(TRY(parser.parse(fragment))));
          if (hooks_.reads != nullptr) layouts.learn(fragment);
        } else if (!trim(fragment.text).empty()) {
          segment.steps.push_back(
              {.text = std::string(fragment.text), .text_offset = fragment.offset});
          text_bytes += fragment.text.size();
        }
      }
      segment.end = scanner.offset();
      return {};
    }();
    return segment;
  }

  Result<void> merge(Segment segment) {
    segment.batch->commit();
    for (Segment::Step& step : segment.steps) {
      if (step.records > 0) TRY(outline_.add_records(step.kind, step.records));
      if (!step.text.empty()) TRY(outline_.feed(std::move(step.text), step.text_offset));
    }
    next_ = segment.end;
    report_progress();
    return segment.outcome;
  }

  void report_progress() const {
    Progress progress{.stage = hooks_.stage, .total = 0};
    for (const RecordKind kind : kRecordKinds) {
      const std::uint64_t found = header_.outline.record_counts[kind];
      const std::uint64_t declared = header_.outline.list(kind).attribute("count").as_uint();
      progress.done += found;
      *progress.total += next_ == kEndOfFile ? found : std::max(found, declared);
    }
    work_.report(progress);
  }

  Segment scan_from_guessed_start(std::uint64_t start, std::uint64_t limit) const {
    // A wrong guess could otherwise run on to the end of the file, once for each segment.
    ReadOptions bounded = options_;
    bounded.max_record_bytes = std::min(options_.max_record_bytes, 4 * options_.segment_bytes);
    PlainStream stream(file_);
    Scanner scanner(stream, 0, bounded);
    if (!scanner.seek(start, options_.chunk_bytes) || !scanner.guess_next_record(limit)) return {};
    return scan(scanner, limit);
  }

  Result<void> merge_or_redo(Segment guessed, std::uint64_t limit) {
    if (guessed.start == next_ && guessed.batch && guessed.outcome) TRY(merge(std::move(guessed)));
    if (next_ >= limit) return {};
    PlainStream stream(file_);
    Scanner scanner(stream, 0, options_);
    TRY(scanner.seek(next_, options_.chunk_bytes));
    while (next_ < limit) TRY(merge(scan(scanner, limit)));
    return {};
  }

  Result<void> scan_in_parallel() {
    const std::uint64_t first = next_;
    const auto boundary = [&](std::size_t i) { return first + (i * options_.segment_bytes); };
    const std::size_t count = ((file_.stamp().size - first) / options_.segment_bytes) + 1;
    std::mutex mutex;  // Guards the next three.
    std::vector<std::optional<Segment>> finished(count);
    std::size_t merged = 0;
    bool merging = false;  // Stays set after a failure, so that nothing more is merged.
    return parallel_for(count, options_.threads, [&](std::size_t i) -> Result<void> {
      TRY(work_.check());
      Segment segment = scan_from_guessed_start(boundary(i), boundary(i + 1));
      std::unique_lock lock(mutex);
      finished[i] = std::move(segment);
      if (std::exchange(merging, true)) return {};
      for (; merged < count && finished[merged]; ++merged) {
        segment = *std::exchange(finished[merged], std::nullopt);
        lock.unlock();
        TRY(merge_or_redo(std::move(segment), boundary(merged + 1)));
        lock.lock();
      }
      merging = false;
      return {};
    });
  }

  const SourceFile& file_;
  RunHeader& header_;
  const FilePassHooks& hooks_;
  const ReadOptions& options_;
  const Work& work_;
  // These two belong to whichever thread is merging.
  OutlineParser outline_;
  std::uint64_t next_ = 0;  // All before this offset has been merged.
};

}  // namespace

Result<void> read_whole_file(const SourceFile& file, RunHeader& header, const FilePassHooks& hooks,
                             const ReadOptions& options, const Work& work) {
  return FilePass(file, header, hooks, options, work).run();
}

Result<void> read_header(const SourceFile& file, RunHeader& header, const ReadOptions& options,
                         const Work& work) {
  const std::unique_ptr<ByteStream> stream = TRY(header.container.open(file));
  Scanner scanner(*stream, 0, options);
  OutlineParser outline(header.outline, header.container.encoding, options);
  return scan_header(scanner, outline, header, work);
}

}  // namespace labport::mzml
