#include "base/atomic_file.h"
#include "base/reasons.h"
#include "base/text.h"
#include "tools/workspace/workspace_tools.h"
#include "workspace/reasons.h"
#include "workspace/sql/queries.h"
#include "workspace/store/export_file.h"

namespace labport::tools {
namespace {

struct PlotArgs {
  using Name = Arg<std::optional<std::string>>;

  Arg<std::string> sql{"Its column names label the axes.", {.min = 1}};
  Arg<plot::Kind> kind{"stick: a spectrum. step: survival. scatter: also a ranking."};
  Arg<std::string> x{"Column of numbers, times or text."};
  Name y{"Numeric, but for heatmap. Without it, bar and histogram count rows."};
  Name series{"A colour each, to 20."};
  Name title{"Heading."};
  Name value{"Colours a heatmap."};
  Name lower{"With upper, a band or error bars."};
  Name upper{"See lower."};
  Name panel{"A panel each, to 24."};
  Arg<bool> log_y{"Log axis.", false};
  Name filename{"Also saves it, as .png or .svg."};
  Arg<std::optional<plot::Format>> format{"Of the image without filename. Models see only png."};
};

Result<runtime::Content> draw(WorkspaceTools& tools, const PlotArgs& args, runtime::Call& call) {
  const plot::Spec spec{.kind = *args.kind,
                        .x = *args.x,
                        .y = *args.y,
                        .series = *args.series,
                        .title = *args.title,
                        .value = *args.value,
                        .lower = *args.lower,
                        .upper = *args.upper,
                        .panel = *args.panel,
                        .log_y = *args.log_y};
  workspace::Transaction& transaction = sql_transaction(tools, call);
  const std::optional<std::string>& filename = *args.filename;
  plot::Format format = args.format->value_or(plot::Format::png);
  std::optional<fs::path> path;
  if (filename) {
    format = TRY(workspace::picture_format(*filename));
    if (args.format->value_or(format) != format)
      return fail(kInvalidArguments, "`format` differs from the ending of {}.", quote(*filename));
    if (!transaction.config().export_directory) {
      return fail(workspace::kExportDirUnset,
                  "A plot is saved only on stdio, with an output directory. Without `filename`, "
                  "the reply still has the image.");
    }
    path = TRY(workspace::new_export_path(transaction, *filename));
  }
  workspace::Picture picture = TRY(workspace::plot_query(transaction, *args.sql, spec, format));
  if (path) {
    AtomicFile file = TRY(AtomicFile::create(*path));
    TRY(file.append(picture.svg.value_or(picture.png)));
    TRY(transaction.context().work.check());
    TRY(std::move(file).publish());
    picture.summary.lines.push_back(fmt::format("Saved as {}", path->native()));
  }
  picture.summary.lines.append_range(picture.caveats.warnings());
  runtime::Content content;
  if (picture.svg && !path) {
    content.add_image(*picture.svg, "image/svg+xml");
  } else {
    content.add_image(picture.png, "image/png");
  }
  content.add_text(join(picture.summary.lines, "\n"));
  return content;
}

}  // namespace

runtime::Tool plot_tool(WorkspaceTools& tools) {
  const bool may_save = tools.workspace.config().export_directory.has_value();
  return runtime::make_tool(
      {.name = "dataframe_plot",
       .description = "Draw a query's result. Send all the rows: a line of millions keeps its "
                      "spikes. Text along x keeps the query's order.",
       .effect = may_save ? runtime::Effect::creates : runtime::Effect::read_only},
      tools, draw);
}

}  // namespace labport::tools
