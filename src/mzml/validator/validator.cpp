#include "mzml/validator/validator.h"

#include <boost/unordered/unordered_flat_set.hpp>

#include "base/text.h"
#include "mzml/reasons.h"
#include "mzml/validator/array_checks.h"
#include "mzml/validator/element_checks.h"
#include "mzml/validator/index_checks.h"
#include "mzml/xml/file_pass.h"

namespace labport::mzml {
namespace {

constexpr std::string_view kInvalidUtf8 = "Bytes here are not UTF-8; labport reads them as U+FFFD.";

// What the pass has learnt so far.
struct ValidationState {
  IssueList issues;
  IndexChecks::RecordLocations records;
  std::vector<SpectrumReference> spectrum_references;
  std::uint64_t arrays_decoded = 0;
};

class ValidationBatch final : public RecordBatch {
 public:
  ValidationBatch(ValidationState& all, const HeaderIds& header_ids,
                  const ValidationRequest& request, const ReadOptions& options)
      : all_(all), header_ids_(header_ids), own_{.issues = IssueList(request.issue_limit)} {
    if (request.decode_binary) decoder_.emplace(options.max_array_bytes);
  }

  Result<void> add(const Record& record) override {
    IssueList& issues = own_.issues;
    own_.records[record.kind].push_back(location_of_record(record));
    if (record.id().empty()) {
      add_issue(issues, IssueCode::missing_id, record.node,
                fmt::format("The record at byte {} has no id.", record.offset));
    }
    if (record.had_invalid_utf8) {
      add_issue(issues, IssueCode::parse_error, record.node, std::string(kInvalidUtf8));
    }
    std::ignore = checked_count(record.node, "defaultArrayLength", issues);
    for_each_element(record.node, [&](Node element, std::size_t /*depth*/) {
      if (tag(element) == "cvParam") return;
      if (tag(element) == "isolationWindow" &&
          read_isolation_window(record, element).states_bounds()) {
        add_issue(issues, IssueCode::invalid_isolation_window, element,
                  "The offsets are the window's bounds, not their distances from its target. "
                  "labport reads them as bounds, but other programs may not.");
      }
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
  ValidationState& all_;
  const HeaderIds& header_ids_;
  ValidationState own_;
  std::optional<ArrayDecoder> decoder_;
};

void check_outline(const Outline& outline, const HeaderIds& header_ids, ValidationState& state) {
  for_each_element(outline.document.document_element(), [&](Node element, std::size_t /*depth*/) {
    header_ids.check_references(element, state.issues, state.spectrum_references);
    std::uint64_t items = count_items(element);
    for (const RecordKind kind : kRecordKinds) {
      if (element == outline.list(kind)) items = outline.record_counts[kind];
    }
    check_declared_count(element, items, state.issues);
  });
}

// References to spectra can be judged only in a file that was read to its end.
Result<void> check_record_ids(RecordKind kind, bool complete, ValidationState& state,
                              const Work& work) {
  boost::unordered_flat_set<std::string_view> ids;
  for (const RecordLocation& record : state.records[kind]) {
    TRY(work.check());
    if (!record.id.empty() && !ids.insert(record.id).second) {
      state.issues.add(IssueCode::duplicate_id, fmt::format("{}[{}]", tag_of(kind), record.id),
                       fmt::format("An earlier <{}> has this id.", tag_of(kind)));
    }
  }
  if (kind != RecordKind::spectrum || !complete) return {};
  for (SpectrumReference& reference : state.spectrum_references) {
    TRY(work.check());
    if (ids.contains(reference.id)) continue;
    state.issues.add(IssueCode::missing_reference, std::move(reference.location),
                     fmt::format("No <spectrum> has the id {}.", quote(reference.id)));
  }
  return {};
}

// The issue for an error that ended the pass, or the error itself if the file is not at fault.
Result<IssueList> as_issue(Error error, std::size_t issue_limit) {
  if (error.reason.code != ErrorCode::validation || error.is(kRecordTooLarge)) {
    return std::unexpected(std::move(error));
  }
  IssueList issues(issue_limit);
  issues.add(error.is(kNotMzml) ? IssueCode::not_mzml : IssueCode::parse_error, "document",
             std::move(error.message));
  return issues;
}

}  // namespace

Result<ValidationResult> validate(const SourceFile& file, const ValidationRequest& request,
                                  const ReadOptions& options, const Work& work) {
  ValidationState state{.issues = IssueList(request.issue_limit)};
  RunHeader header;
  // Keep few gzip checkpoints: this pass seeks only once.
  ReadOptions sparse = options;
  sparse.checkpoint_bytes *= 16;
  Result<void> pass = ContainerFormat::of(file, sparse).transform([&](ContainerFormat container) {
    header.container = std::move(container);
  });
  // A UTF-16 file's offsets count its own bytes, but our streams count the converted UTF-8.
  const bool check_offsets = request.check_index && header.container.utf16.empty();
  IndexChecks index(state.records, check_offsets, state.issues, work);
  std::optional<HeaderIds> header_ids;
  const FilePassHooks hooks{
      .stage = "validating records",
      .strictness = RecordParser::Strictness::well_formed,
      .on_header = [&](const Outline& head) { header_ids.emplace(head.mzml(), state.issues); },
      .new_batch =
          [&] { return std::make_unique<ValidationBatch>(state, *header_ids, request, options); },
      .on_index_entry = [&](const IndexEntry& entry) { index.add(entry); }};
  if (pass) pass = read_whole_file(file, header, hooks, options, work);

  if (header.outline.flaws.count(Flaw::invalid_utf8) > 0) {
    state.issues.add(IssueCode::parse_error, "document", std::string(kInvalidUtf8));
  }
  if (pass) check_outline(header.outline, *header_ids, state);
  for (const RecordKind kind : kRecordKinds) {
    TRY(check_record_ids(kind, pass.has_value(), state, work));
  }
  if (pass) TRY(index.finish(file, header));

  // What stopped the pass comes first, so that no limit hides it.
  IssueList issues =
      pass ? IssueList(request.issue_limit) : TRY(as_issue(pass.error(), request.issue_limit));
  issues.append(state.issues);
  return ValidationResult{.valid = issues.count() == 0,
                          .complete = pass.has_value(),
                          .spectrum_count = state.records.spectra.size(),
                          .chromatogram_count = state.records.chromatograms.size(),
                          .arrays_decoded = state.arrays_decoded,
                          .index_entries_checked = index.verified(),
                          .decode_binary = request.decode_binary,
                          .check_index = check_offsets,
                          .issue_count = issues.count(),
                          .issues = issues.kept(),
                          .issues_truncated = issues.count() > issues.kept().size()};
}

}  // namespace labport::mzml
