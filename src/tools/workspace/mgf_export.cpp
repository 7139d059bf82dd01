// The format `mgf`: finds the spectra that a table's rows name.
#include <cmath>
#include <map>

#include "base/file_content.h"
#include "base/scratch_file.h"
#include "base/text.h"
#include "mzml/mgf.h"
#include "tools/workspace/export_formats.h"
#include "workspace/export/requests.h"
#include "workspace/reasons.h"

namespace labport::tools {
namespace {

using LoadedFiles = std::multimap<std::string_view, const LineageInput*>;

// Valid as long as `lineage`.
LoadedFiles files_loaded_in(const Lineage& lineage) {
  LoadedFiles files;
  for (const LineageStep* step : lineage.steps()) {
    for (const LineageInput& input : step->inputs) {
      if (input.file) files.emplace(*input.file, &input);
    }
  }
  return files;
}

// The table of chromatograms has `file`, `id` and `position` too, but they name no spectra.
Result<void> check_not_chromatograms(const Lineage& lineage,
                                     const std::vector<workspace::SqlColumn>& columns) {
  const std::vector<const LineageStep*> steps = lineage.steps();
  const auto calls = [&](std::string_view tool) {
    return std::ranges::contains(steps, tool, &LineageStep::tool);
  };
  const bool may_name_spectra =
      (calls("load_runs") || calls("load_peaks") || calls("load_ion_chromatograms")) &&
      !std::ranges::contains(columns, "time_seconds", &workspace::SqlColumn::name);
  if (!calls("load_chromatograms") || may_name_spectra) return {};
  return fail(workspace::kCannotExport,
              "The rows are from load_chromatograms, whose positions are those of chromatograms. "
              "Select `file` and `position` from the spectra of load_runs.");
}

// In another file, the same position would be another spectrum.
Result<void> check_as_loaded(const std::string& name, const SourceFile& file,
                             const LoadedFiles& loaded, const Work& work) {
  const FileContent now(file.path(), file.stamp());
  const auto [first, last] = loaded.equal_range(name);
  for (const LineageInput* input : std::ranges::subrange(first, last) | std::views::values) {
    if (input->revision.value_or("") == file.stamp().revision()) continue;
    std::optional<std::string> digest;
    if (input->content.value) digest = TRY(input->content.value->digest(work));
    if (digest && digest == TRY(now.digest(work))) continue;
    Error error =
        fail(kFileChanged, "{} has changed since the rows were loaded from it.", quote(name))
            .error();
    error.reason.hint = "Load the runs again, and select the spectra from the new dataframe.";
    return std::unexpected(std::move(error));
  }
  return {};
}

// For each position, its place in the lists of `run`.
Result<std::map<std::size_t, std::size_t>> positions_named(const workspace::SpectraOfRun& run,
                                                           bool by_id,
                                                           const mzml::RunIndex& index) {
  std::map<std::size_t, std::size_t> positions;
  for (std::size_t place = 0; const std::string& key : run.keys) {
    std::vector<std::size_t> found;
    if (by_id) {
      found = index.find(mzml::RecordKind::spectrum, key);
    } else if (const double number = parse_finite(key).value_or(-1);
               number >= 0 && number < static_cast<double>(index.spectra().size()) &&
               number == std::floor(number)) {
      found.push_back(static_cast<std::size_t>(number));
    }
    if (found.size() != 1) {
      return fail(workspace::kCannotExport, "{} has {} spectra with the {} {}.", quote(run.file),
                  found.size(), by_id ? "id" : "position", quote(key));
    }
    positions.emplace(found.front(), place++);
  }
  return positions;
}

// Whether the table's rows are other than the peaks that were written.
bool differs_from_rows(const mzml::WrittenSpectrum& written, const workspace::SpectraOfRun& run,
                       std::size_t place) {
  if (run.peak_counts.empty()) return false;
  return std::cmp_not_equal(written.peak_count, run.peak_counts[place]) ||
         std::abs(written.intensity_sum - run.intensity_sums[place]) >
             1e-9 * std::abs(written.intensity_sum);
}

}  // namespace

Result<workspace::ResultFile> write_spectra_as_mgf(mzml::RunRepository& runs,
                                                   workspace::Transaction& transaction,
                                                   const workspace::ExportSource& source) {
  const Work& work = transaction.context().work;
  workspace::ResultFile result{.file = workspace::TempPath(TRY(transaction.folder()))};
  workspace::NamedSpectra named;
  Lineage::Ptr lineage;
  {  // The worker is not held while runs are read.
    workspace::AdmittedQuery admitted = TRY(workspace::admit_query(transaction, source.sql));
    named = TRY(admitted.worker.ask(workspace::ListSpectra{admitted.query}));
    lineage = source.lineage(admitted);
    result.caveats = admitted.caveats(named.columns);
  }
  TRY(check_not_chromatograms(*lineage, named.columns));
  const LoadedFiles loaded = files_loaded_in(*lineage);
  const ScratchFile out = TRY(ScratchFile::create(result.file.path()));
  std::int64_t bytes = 0;
  std::size_t unlike_rows = 0;
  const auto write = [&](std::string_view text) -> Result<void> {
    bytes += std::ssize(text);
    if (bytes > transaction.config().limits.account_bytes) return workspace::workspace_full();
    return out.append(text);
  };
  for (std::size_t done = 0; const workspace::SpectraOfRun& run : named.runs) {
    work.report({.stage = "writing spectra", .done = done++, .total = named.runs.size()});
    const SourceFile file = TRY(runs.open(run.file));
    TRY(check_as_loaded(run.file, file, loaded, work.silent()));
    const auto index = TRY(runs.index(file, work.silent(), mzml::IndexScope::tables));
    const auto places = TRY(positions_named(run, named.by_id, *index));
    const auto count = [&](const mzml::WrittenSpectrum& written) {
      ++result.row_count;
      if (differs_from_rows(written, run, places.at(written.position))) ++unlike_rows;
    };
    const auto positions = places | std::views::keys | std::ranges::to<std::vector>();
    result.caveats.append(TRY(mzml::write_mgf(run.file, file, *index, positions, runs.options(),
                                              {.write = write, .on_spectrum = count}, work)),
                          run.file);
  }
  if (result.row_count == 0) {
    return fail(
        workspace::kCannotExport, "There is no spectrum to write. {}",
        named.runs.empty() ? "The table has no rows." : join(result.caveats.warnings(), " "));
  }
  if (unlike_rows > 0) {
    result.caveats.warn(fmt::format(
        "The file has each spectrum whole, as its run records it. For {} of them that differs from "
        "the table, whose peaks are fewer, repeated or changed. For the rows as they are, export "
        "tsv.",
        unlike_rows));
  }
  result.columns = std::move(named.columns);
  return result;
}

}  // namespace labport::tools
