#include "workspace/analysis/pedigree_analysis.h"

#include <algorithm>

#include "workspace/analysis/pairs_table.h"
#include "workspace/analysis/pedigree_records.h"

namespace labport::workspace {
namespace {

PedigreeSummary summarize_pedigree(const PedigreeRecords& records, const stats::Pedigree& pedigree,
                                   int ploidy) {
  PedigreeSummary summary{
      .method = fmt::format(
          "Additive relationships (A) and inbreeding (F) by descent, at ploidy {}{}. Founders and "
          "unknown parents are unrelated and not inbred. A line's relationship to itself is 1 + "
          "{}F.",
          ploidy, ploidy > 2 ? ", without double reduction" : "",
          ploidy > 2 ? fmt::to_string(ploidy - 1) : ""),
      .rows_used = static_cast<std::int64_t>(records.rows_used),
      .rows_dropped = static_cast<std::int64_t>(records.rows - records.rows_used),
      .parents_without_record =
          static_cast<std::int64_t>(records.names.size() - records.rows_used)};
  double sum = 0;
  for (std::uint32_t line = 0; line < records.lines.size(); ++line) {
    const double inbreeding = pedigree.inbreeding(line);
    if (pedigree.generation(line) == 0) ++summary.founders;
    if (inbreeding > 0) ++summary.inbred_lines;
    sum += inbreeding;
    summary.max_inbreeding = std::max(summary.max_inbreeding, inbreeding);
  }
  summary.mean_inbreeding = sum / static_cast<double>(records.lines.size());
  if (const auto clones = std::ranges::count_if(records.lines, &stats::Parentage::is_clone)) {
    summary.method += fmt::format(
        " {} lines whose parent is CLONAL were taken as genetically the same as it.", clones);
  }
  return summary;
}

Result<void> write_inbreeding(AnalysisContext& context, const PedigreeRecords& records,
                              const stats::Pedigree& pedigree) {
  const auto name_of = [&](std::uint32_t line) {
    return line == stats::kUnknownParent ? Cell() : Cell(std::string_view(records.names[line]));
  };
  const auto fill = [&](std::size_t row, std::span<Cell> cells) {
    const auto line = static_cast<std::uint32_t>(row);
    const stats::Parentage& parentage = records.lines[line];
    cells[0] = name_of(line);
    cells[1] = pedigree.inbreeding(line);
    cells[2] = name_of(parentage.parents[0]);
    if (!parentage.is_clone) cells[3] = name_of(parentage.parents[1]);
    cells[4] = count_cell(pedigree.generation(line));
  };
  return context.write_table("lines",
                             {{.name = "line"},
                              {.name = "inbreeding", .type = ColumnType::real},
                              {.name = "parent1"},
                              {.name = "parent2"},
                              {.name = "generation", .type = ColumnType::integer}},
                             records.lines.size(), fill);
}

}  // namespace

Result<PedigreeSummary> analyze(AnalysisContext& context, const PedigreeSpec& spec) {
  const PedigreeRecords records = TRY(read_pedigree(context, spec));
  const auto paired = TRY(choose_paired_lines(context, records.names, spec.lines));
  if (paired) {
    const auto count = static_cast<double>(paired->size());
    TRY(context.require_memory(count * count / 2 * sizeof(double),
                               fmt::format("The relationships of {} lines", paired->size())));
  }
  const stats::Pedigree pedigree(records.lines, spec.ploidy, context.free_bytes() / 2,
                                 context.work());
  TRY(write_inbreeding(context, records, pedigree));
  if (paired) {
    const stats::RelationshipTriangle related = pedigree.relationships(*paired, context.work());
    TRY(write_pairs(context, records.names, *paired,
                    [&](std::size_t i, std::size_t j) { return related[i, j]; }));
  }
  return summarize_pedigree(records, pedigree, spec.ploidy);
}

}  // namespace labport::workspace
