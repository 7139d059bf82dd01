// The request that turns a query's rows into a picture.
#include "base/scratch_file.h"
#include "base/text.h"
#include "plot/chart.h"
#include "workspace/reasons.h"
#include "workspace/worker/handlers.h"
#include "workspace/worker/plot_rows.h"

namespace labport::workspace {
namespace {

// About 25 MB, which is more than a drawing program opens with ease.
constexpr std::size_t kMostSvgElements = 500'000;

// A line may name every series, and a series' name is a cell of any length.
constexpr std::size_t kMostSummaryLineBytes = 2000;

Result<void> write_picture(const OutputFile& output, std::string_view bytes) {
  const ScratchFile out = TRY(ScratchFile::create(output.path));
  return out.append(bytes);
}

}  // namespace

Result<plot::Summary> handle(Engine& engine, const Draw& request) {
  plot::Spec spec = request.spec;
  const BoundQuery plan = TRY(engine.plan(request.query));
  const PlotColumns columns = TRY(choose_plot_columns(engine, plan, spec));
  plot::Summary summary;
  PlotRows rows = TRY(read_plot_rows(engine, plan, spec, columns, request.max_points, summary));
  rows.data.incomplete = request.incomplete;
  // The query may have renamed the column to label its axis.
  rows.data.may_be_survival =
      columns.at_risk || to_lower(spec.y.value_or("") + request.query.sql).contains("surviv");
  const plot::Canvas canvas = plot::draw(spec, std::move(rows.data), rows.hidden, summary);
  for (std::string& line : summary.lines) line = shorten(line, kMostSummaryLineBytes);
  std::vector<std::string> description = summary.lines;
  description.append_range(request.warnings);
  if (request.svg) {
    if (canvas.element_count() > kMostSvgElements) {
      return fail(kCannotPlot, "The picture has {} marks, and an SVG may have {}. Save it as PNG.",
                  canvas.element_count(), kMostSvgElements);
    }
    TRY(write_picture(*request.svg, plot::to_svg(canvas.drawing(), join(description, "\n"))));
  }
  TRY(write_picture(request.png, TRY(canvas.png(join(description, "\n")))));
  return summary;
}

}  // namespace labport::workspace
