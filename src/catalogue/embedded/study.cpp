#include "catalogue/embedded/study.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "base/text.h"
#include "catalogue/embedded/nested_join.h"
#include "catalogue/reasons.h"
#include "tables/numbers_as_text.h"
#include "tables/text_file.h"

namespace labport::catalogue {
namespace {

constexpr const char* kPatientId = "PATIENT_ID";
constexpr const char* kSampleId = "SAMPLE_ID";
constexpr const char* kBarcode = "Tumor_Sample_Barcode";

// What the portal takes for no value, and TCGA's further marks. A column that is kept as written
// knows only those that are named.
constexpr std::array kPortalMissingMarks{"[Not Applicable]",
                                         "[Not Available]",
                                         "[Pending]",
                                         "[Discrepancy]",
                                         "[Completed]",
                                         "[Null]",
                                         "null",
                                         "NULL",
                                         "Not Applicable",
                                         "Not Available",
                                         "NA",
                                         "[Not Evaluated]",
                                         "[Not Reported]",
                                         "[Unknown]",
                                         "[Missing]",
                                         "[Redacted]",
                                         "[NA]",
                                         "'--"};

// The classes of mutation that the portal leaves out unless a study asks for them.
constexpr std::array<std::string_view, 7> kClassesThePortalHides{
    "Silent", "Intron", "IGR", "3'UTR", "5'UTR", "3'Flank", "5'Flank"};

// What studies write in place of a panel, for a whole exome or genome.
constexpr std::array<std::string_view, 4> kPanelsOfAllGenes{"wxs", "wes", "wgs", "wxs/wgs"};

// A TCGA barcode may go on past its sample, to the vial and the plate.
std::string sample_of_barcode(std::string barcode) {
  constexpr std::size_t kSampleLength = std::string_view("TCGA-AB-2802-03").size();
  if (barcode.starts_with("TCGA-") && barcode.size() > kSampleLength &&
      barcode[kSampleLength - 3] == '-')
    barcode.resize(kSampleLength);
  return barcode;
}

std::vector<std::string> tab_separated(std::string_view line) {
  std::vector<std::string> cells;
  for (const auto part : std::views::split(line, '\t')) {
    std::string_view cell = trim(std::string_view(part));
    // A spreadsheet puts quotes around a label with a comma.
    if (cell.size() > 1 && cell.starts_with('"') && cell.ends_with('"'))
      cell = cell.substr(1, cell.size() - 2);
    cells.emplace_back(cell);
  }
  return cells;
}

// The top of a data file.
struct StudyFileHead {
  std::vector<std::vector<std::string>> comments;  // The cells of each # row, without the #.
  std::vector<std::string> columns;
};

Result<StudyFileHead> read_head(const fs::path& path, const tables::Options& options) {
  const SourceFile file = TRY(open_catalogue_file(path));
  StudyFileHead head;
  std::string line;
  const auto take = [&](std::string_view piece) -> Result<void> {
    for (const char c : piece) {
      if (c != '\n') line += c;
      if (c != '\n' || trim(line).empty()) continue;
      std::vector<std::string> cells = tab_separated(std::exchange(line, {}));
      if (!cells.front().starts_with('#')) {
        head.columns = std::move(cells);
        return fail(kCancelled, "The header is complete.");
      }
      cells.front().erase(0, 1);
      head.comments.push_back(std::move(cells));
    }
    return {};
  };
  // Any other failure comes again, better explained, when the rows are read.
  std::ignore = tables::read_as_text(file, options, take);
  return head;
}

class StudyReader {
 public:
  StudyReader(tables::Options options, std::size_t max_bytes, const Work& work)
      : options_{.table = std::move(options), .omits_nulls = true, .max_bytes = max_bytes},
        work_(work) {
    tables::Options& table = options_.table;
    table.header = true;
    table.keep_totals = true;
    table.keep_ragged_rows =
        true;  // Published files often lack the tabs of their last, empty cells.
    table.decimal_mark = table.decimal_mark.value_or(tables::DecimalMark::point);
    if (!table.missing) table.missing.emplace();
    table.missing->insert(table.missing->end(), kPortalMissingMarks.begin(),
                          kPortalMissingMarks.end());
    options_.id_columns = std::exchange(table.text_columns, {});
  }

  Result<Study> read(const StudyFiles& files) {
    DocumentFile patients("the study", "Patient");
    patients.declared.emplace_back(kPatientId, "keyword");
    if (files.patients) patients = TRY(read_clinical(*files.patients, "", kPatientId));
    patients.caveats.append(files.caveats);
    if (files.samples) {
      DocumentFile samples = TRY(read_clinical(*files.samples, "samples.", kSampleId));
      if (files.mutations) {
        TRY(warn_of_gene_panels(samples, files.panel_matrix));
        samples = TRY(with_mutations(samples, *files.mutations, files.sequenced_list));
      }
      patients = TRY(with_samples(std::move(patients), samples));
    }
    return Study{.patients = std::move(patients), .labels = std::move(labels_)};
  }

 private:
  Result<DocumentFile> read_below(const fs::path& path, const StudyFileHead& head,
                                  const std::vector<std::string>& text_columns) const {
    ReadOptions options = options_;
    options.table.skip_rows = std::ssize(head.comments);
    options.id_columns.append_range(text_columns);
    const DocumentFile rows = TRY(DocumentFile::read(path, options, work_));
    // The portal also skips a # row below the header.
    DocumentFile kept = rows.without_documents();
    kept.caveats = {};
    kept.caveats.append(rows.caveats, rows.name());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      TRY(work_.check());
      const json::object row = TRY(rows.document(i));
      if (head.columns.empty() || !key_in(row, head.columns.front()).starts_with('#'))
        kept.add(to_text(row), rows.number_of(i));
    }
    return kept;
  }

  // Published studies call sizes and scores STRING, and as text 10 comes before 9.
  Result<void> warn_of_numbers_as_text(DocumentFile& rows,
                                       const std::vector<std::string>& columns) const {
    struct Survey {
      std::size_t values = 0;
      std::size_t numbers = 0;
      std::set<std::size_t> widths;  // Of the numbers' whole parts.
    };
    std::map<std::string, Survey> surveys;
    for (const std::string& column : columns) {
      if (!column.ends_with("_ID")) surveys.try_emplace(column);
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
      TRY(work_.check());
      const json::object row = TRY(rows.document(i));
      for (auto& [column, survey] : surveys) {
        const std::string value = key_in(row, column);
        if (!value.empty()) ++survey.values;
        if (!parse_finite(value)) continue;
        ++survey.numbers;
        survey.widths.insert(std::min(value.find('.'), value.size()));
      }
    }
    for (const auto& [column, survey] : surveys) {
      if (survey.widths.size() < 2 || survey.numbers * 2 < survey.values) continue;
      rows.caveats.add(
          {.kind = std::string(tables::kNumbersAsText),
           .text = fmt::format("The study declares {} a STRING, so its numbers have no ranges and "
                               "sort as text, 10 before 9. In SQL, TRY_CAST it.",
                               column),
           .columns = {column}});
    }
    return {};
  }

  // The panel matrix names each sample's panel. Without one, an attribute of the samples may.
  Result<void> warn_of_gene_panels(DocumentFile& samples,
                                   const std::optional<fs::path>& path) const {
    constexpr std::size_t kMostNamed = 5;
    Result<DocumentFile> matrix = DocumentFile();
    if (path) {
      matrix = read_head(*path, options_.table).and_then([&](const StudyFileHead& head) {
        return read_below(*path, head, {});
      });
      if (!matrix) return samples.caveats.warn_unless_cancelled(matrix.error(), "the gene panels");
    }
    const DocumentFile& rows = path ? *matrix : samples;
    std::set<std::string> panels;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      TRY(work_.check());
      std::string panel = key_in(TRY(rows.document(i)), path ? "mutations" : "GENE_PANEL");
      if (!panel.empty() && !std::ranges::contains(kPanelsOfAllGenes, to_lower(panel)))
        panels.insert(std::move(panel));
    }
    if (panels.empty()) return {};
    samples.caveats.add(
        {.text = fmt::format(
             "Samples were sequenced on gene panels ({}{}). A gene that a sample's "
             "panel lacks looks unmutated, so count its frequency only among "
             "samples whose panel has it.",
             join(panels | std::views::take(kMostNamed) | std::ranges::to<std::vector>(), ", "),
             panels.size() > kMostNamed ? ", …" : ""),
         .columns = {"mutations"}});
    return {};
  }

  // The # rows give each attribute's label, description, type and priority.
  Result<DocumentFile> read_clinical(const fs::path& path, const std::string& prefix,
                                     const std::string& id) {
    const StudyFileHead head = TRY(read_head(path, options_.table));
    const auto types = std::ranges::find_if(head.comments, [](const std::vector<std::string>& row) {
      return row.front() == "STRING" || row.front() == "NUMBER" || row.front() == "BOOLEAN";
    });
    std::vector<std::string> text_columns{kPatientId, kSampleId};
    std::map<std::string, std::string> types_if_empty;
    if (types != head.comments.end()) {
      for (const auto& [column, type] : std::views::zip(head.columns, *types)) {
        if (type == "STRING") text_columns.push_back(column);
        if (type == "NUMBER" || type == "BOOLEAN")
          types_if_empty[column] = type == "NUMBER" ? "double" : "boolean";
      }
      // Other comments may come first, so the labels are found from the types.
      const auto labels = types - std::min<std::ptrdiff_t>(2, types - head.comments.begin());
      for (const auto& [column, label] : std::views::zip(head.columns, *labels)) {
        if (labels != types)
          labels_.push_back(json::object{{"fieldName", prefix + column}, {"displayName", label}});
      }
    }
    DocumentFile rows = TRY(read_below(path, head, text_columns));
    for (auto& [name, type] : rows.declared) {
      if (type.empty()) type = types_if_empty[name];
    }
    TRY(warn_of_numbers_as_text(rows, text_columns));
    return without_repeats(rows, id);
  }

  // The format has one row for each id, and a second would be counted as another patient or sample.
  Result<DocumentFile> without_repeats(const DocumentFile& rows, const std::string& id) const {
    TRY(check_key_column(rows, id));
    DocumentFile kept = rows.without_documents();
    std::set<std::string> seen{""};
    RowExamples repeats;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      TRY(work_.check());
      const json::object row = TRY(rows.document(i));
      const std::string key = key_in(row, id);
      if (seen.insert(key).second) {
        kept.add(to_text(row), rows.number_of(i));
      } else {
        repeats.add(rows, i, key);
      }
    }
    if (repeats.count() > 0) {
      kept.caveats.add_missing_rows(
          fmt::format("{} rows are left out, as their {} is empty or repeats an earlier one: {}.",
                      repeats.count(), id, repeats.text()));
    }
    return kept;
  }

  Result<DocumentFile> with_mutations(const DocumentFile& samples, const fs::path& path,
                                      const std::optional<fs::path>& case_list) const {
    const StudyFileHead head = TRY(read_head(path, options_.table));
    const DocumentFile mutations =
        TRY(read_below(path, head,
                       {kBarcode, "Hugo_Symbol", "Chromosome", "NCBI_Build", "Strand",
                        "Reference_Allele", "Tumor_Seq_Allele1", "Tumor_Seq_Allele2"}));
    std::vector<std::string> listed;
    if (case_list) listed = TRY(read_case_list(*case_list));
    for (const std::vector<std::string>& comment : head.comments) {
      constexpr std::string_view kOpening = "sequenced_samples:";
      if (to_lower(comment.front()).starts_with(kOpening))
        listed.append_range(split_ids(join(comment, " ").substr(kOpening.size())));
    }
    const auto sequenced =
        listed | std::views::transform(sample_of_barcode) | std::ranges::to<std::set>();
    std::size_t others = 0;
    const auto mark_sequenced = [&](json::object& sample, const std::string& id,
                                    std::size_t count) {
      const bool is_sequenced = count > 0 || sequenced.contains(id);
      if (is_sequenced || !sequenced.empty()) sample["sequenced"] = is_sequenced;
      if (!is_sequenced) ++others;
    };
    DocumentFile joined = TRY(join_nested(samples, mutations,
                                          {.name = "mutations",
                                           .key = kBarcode,
                                           .parent_key = kSampleId,
                                           .normalize_key = sample_of_barcode,
                                           .complete = mark_sequenced},
                                          options_.max_bytes, work_));
    joined.declared.emplace_back("sequenced", "boolean");
    if (others > 0) {
      joined.caveats.add(
          {.text =
               fmt::format("{} of the {} samples {}, so their lack of mutations says nothing. For "
                           "a frequency, or \"has no mutation\", also ask for samples.sequenced.",
                           others, samples.size(),
                           sequenced.empty() ? "may never have been sequenced (no case list tells)"
                                             : "were never sequenced"),
           .columns = {"mutations"}});
    }
    TRY(warn_of_hidden_classes(mutations, joined.caveats));
    return joined;
  }

  Result<void> warn_of_hidden_classes(const DocumentFile& mutations, Caveats& caveats) const {
    for (std::size_t i = 0; i < mutations.size(); ++i) {
      TRY(work_.check());
      const std::string kind = key_in(TRY(mutations.document(i)), "Variant_Classification");
      if (!std::ranges::contains(kClassesThePortalHides, kind)) continue;
      caveats.add({.subject = mutations.name(),
                   .text = fmt::format("Every mutation is included, also of classes such as {} "
                                       "that cBioPortal's own pages leave out by default.",
                                       kind),
                   .columns = {"mutations"}});
      break;
    }
    return {};
  }

  // As in the portal, a sample's patient exists whether or not the patient file has a row for it.
  Result<DocumentFile> with_samples(DocumentFile patients, const DocumentFile& samples) const {
    std::set<std::string> known{""};
    for (std::size_t i = 0; i < patients.size(); ++i)
      known.insert(key_in(TRY(patients.document(i)), kPatientId));
    const std::size_t with_rows = patients.size();
    for (std::size_t i = 0; i < samples.size(); ++i) {
      TRY(work_.check());
      const std::string id = key_in(TRY(samples.document(i)), kPatientId);
      if (known.insert(id).second)
        patients.add(to_text(json::object{{kPatientId, id}}), patients.size() + 1);
    }
    if (with_rows > 0 && patients.size() > with_rows) {
      patients.caveats.warn(
          fmt::format("{} patients have samples but no row in {}, and so no attributes.",
                      patients.size() - with_rows, patients.name()));
    }
    std::size_t unsampled = 0;
    const auto count_unsampled = [&](json::object&, const std::string&, std::size_t count) {
      unsampled += count == 0 ? 1 : 0;
    };
    DocumentFile joined = TRY(join_nested(patients, samples,
                                          {.name = "samples",
                                           .key = kPatientId,
                                           .parent_key = kPatientId,
                                           .complete = count_unsampled},
                                          options_.max_bytes, work_));
    if (unsampled > 0) {
      joined.caveats.add(
          {.text = fmt::format("{} of the {} patients have no sample, and so no mutations.",
                               unsampled, joined.size()),
           .columns = {"samples"}});
    }
    return joined;
  }

  ReadOptions options_;
  const Work& work_;
  json::array labels_;
};

}  // namespace

Result<Study> read_study(const StudyFiles& files, const tables::Options& options,
                         std::size_t max_bytes, const Work& work) {
  return StudyReader(options, max_bytes, work).read(files);
}

}  // namespace labport::catalogue
