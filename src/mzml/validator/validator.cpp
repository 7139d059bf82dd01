#include "mzml/validator/validator.h"

#include <boost/unordered/unordered_flat_set.hpp>

#include "base/text.h"
#include "mzml/reasons.h"
#include "mzml/validator/array_checks.h"
#include "mzml/validator/element_checks.h"
#include "mzml/validator/index_checks.h"
#include "mzml/xml/walk.h"

namespace labport::mzml {
namespace {

constexpr std::string_view kStrayBytes = "Bytes here are not UTF-8; labport reads them as U+FFFD.";

// What the pass has learnt so far.
struct Findings {
  Issues issues;
  IndexChecks::Places records;
  std::vector<SpectrumReference> spectrum_references;
  std::uint64_t arrays_decoded = 0;
};

class Batch final : public RecordBatch {
 public:
  Batch(Findings& all, const HeaderIds& header_ids, const ValidationRequest& request,
        const ReadOptions& options)
      : all_(all), header_ids_(header_ids), own_{.issues = Issues(request.issue_limit)} {
    if (request.decode_binary) decoder_.emplace(options.max_array_bytes);
  }

  Result<void> add(const Record& record) override {
    Issues& issues = own_.issues;
    own_.records[record.kind].push_back(place_of(record));
    if (record.id().empty()) {
      report(issues, IssueCode::missing_id, record.node,
             fmt::format("The record at byte {} has no id.", record.offset));
    }
    if (record.had_stray_bytes) {
      report(issues, IssueCode::parse_error, record.node, std::string(kStrayBytes));
    }
    std::ignore = checked_count(record.node, "defaultArrayLength", issues);
    for_each_element(record.node, [&](Node element, std::size_t /*depth*/) {
      if (tag(element) == "cvParam") return;
      header_ids_.check_references(element, issues, own_.spectrum_references);
      if (!element.attribute("count").empty()) {
        check_declared_count(element, count_items(element), issues);
      }
    });
    for (const Node array : record.arrays()) {
      if (check_array(record, array, decoder_ ? &*decoder_ : nullptr, issues))
        ++own_.arrays_decoded;
    }
    return {};
  }

  void commit() override {
    all_.issues.append(own_.issues);
    all_.arrays_decoded += own_.arrays_decoded;
    std::ranges::move(own_.spectrum_references, std::back_inserter(all_.spectrum_references));
    for (const RecordKind kind : kRecordKinds) {
      std::ranges::move(own_.records[kind], std::back_inserter(all_.records[kind]));
    }
  }

 private:
  Findings& all_;
  const HeaderIds& header_ids_;
  Findings own_;
  std::optional<ArrayDecoder> decoder_;
};

void check_outline(const Outline& outline, const HeaderIds& header_ids, Findings& findings) {
  for_each_element(outline.document.document_element(), [&](Node element, std::size_t /*depth*/) {
    header_ids.check_references(element, findings.issues, findings.spectrum_references);
    std::uint64_t items = count_items(element);
    for (const RecordKind kind : kRecordKinds) {
      if (element == outline.list(kind)) items = outline.record_counts[kind];
    }
    check_declared_count(element, items, findings.issues);
  });
}

// References to spectra can be judged only in a file that was read to its end.
void check_record_ids(RecordKind kind, bool complete, Findings& findings) {
  boost::unordered_flat_set<std::string_view> ids;
  for (const RecordPlace& record : findings.records[kind]) {
    if (!record.id.empty() && !ids.insert(record.id).second) {
      findings.issues.add(IssueCode::duplicate_id, fmt::format("{}[{}]", tag_of(kind), record.id),
                          fmt::format("An earlier <{}> has this id.", tag_of(kind)));
    }
  }
  if (kind != RecordKind::spectrum || !complete) return;
  for (SpectrumReference& reference : findings.spectrum_references) {
    if (ids.contains(reference.id)) continue;
    findings.issues.add(IssueCode::missing_reference, std::move(reference.location),
                        fmt::format("No <spectrum> has the id {}.", quote(reference.id)));
  }
}

// The issue for an error that ended the pass, or the error itself if the file is not at fault.
Result<Issues> as_issue(Error error, std::size_t issue_limit) {
  if (error.reason.code != ErrorCode::validation || error.is(kRecordTooLarge)) {
    return std::unexpected(std::move(error));
  }
  Issues issues(issue_limit);
  issues.add(error.is(kNotMzml) ? IssueCode::not_mzml : IssueCode::parse_error, "document",
             std::move(error.message));
  return issues;
}

}  // namespace

Result<Validation> validate(const SourceFile& file, const ValidationRequest& request,
                            const ReadOptions& options, const Work& work) {
  Findings findings{.issues = Issues(request.issue_limit)};
  Header header;
  // This pass seeks just once, and the run's index may be holding checkpoints of its own.
  ReadOptions sparse = options;
  sparse.checkpoint_bytes *= 16;
  Result<void> pass = Storage::of(file, sparse).transform([&](Storage storage) {
    header.storage = std::move(storage);
  });
  // Offsets into UTF-16 count bytes that no stream of ours gives.
  const bool check_offsets = request.check_index && header.storage.utf16.empty();
  IndexChecks index(findings.records, check_offsets, findings.issues, work);
  std::optional<HeaderIds> header_ids;
  const WalkHooks hooks{
      .stage = "validating records",
      .care = RecordParser::Care::strict,
      .on_header = [&](const Outline& head) { header_ids.emplace(head.mzml(), findings.issues); },
      .new_batch = [&] { return std::make_unique<Batch>(findings, *header_ids, request, options); },
      .on_index_entry = [&](const IndexEntry& entry) { index.add(entry); }};
  if (pass) pass = walk(file, header, hooks, options, work);

  if (header.outline.notes.count(Flaw::stray_bytes) > 0) {
    findings.issues.add(IssueCode::parse_error, "document", std::string(kStrayBytes));
  }
  if (pass) check_outline(header.outline, *header_ids, findings);
  for (const RecordKind kind : kRecordKinds) check_record_ids(kind, pass.has_value(), findings);
  if (pass) TRY(index.finish(file, header));

  // What stopped the pass comes first, so that no limit hides it.
  Issues issues =
      pass ? Issues(request.issue_limit) : TRY(as_issue(pass.error(), request.issue_limit));
  issues.append(findings.issues);
  return Validation{.valid = issues.count() == 0,
                    .complete = pass.has_value(),
                    .spectrum_count = findings.records.spectra.size(),
                    .chromatogram_count = findings.records.chromatograms.size(),
                    .arrays_decoded = findings.arrays_decoded,
                    .index_entries_checked = index.verified(),
                    .decode_binary = request.decode_binary,
                    .check_index = check_offsets,
                    .issue_count = issues.count(),
                    .issues = issues.kept(),
                    .issues_truncated = issues.count() > issues.kept().size()};
}

}  // namespace labport::mzml
