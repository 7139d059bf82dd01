#include "workspace/sql/queries.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "tables/numbers_as_text.h"
#include "workspace/reasons.h"

namespace labport::workspace {

namespace {

// The caveats of a loaded table mark its text numbers. A query's result has notes of the same
// kinds, whose subject is the column that the values first came from.
TracedTable with_text_numbers(const Dataframe& dataframe) {
  std::map<std::string_view, TextNumbers> marked;
  for (const Caveat& caveat : dataframe.caveats.all()) {
    if (!tables::marks_numbers_as_text(caveat)) continue;
    const bool is_derived = caveat.severity == Severity::note && !caveat.subject.empty();
    for (const std::string& name : caveat.columns) {
      marked[name] = {.source = is_derived
                                    ? caveat.subject
                                    : fmt::format("Column {} of {}", quote(name), dataframe.name),
                      .decimal_comma = caveat.kind == tables::kCommaNumbersAsText};
    }
  }
  TracedTable table{.name = dataframe.name};
  for (const SqlColumn& column : dataframe.columns) {
    const auto found = column.type == "VARCHAR" ? marked.find(column.name) : marked.end();
    table.columns.emplace_back(column.name,
                               found != marked.end() ? std::optional(found->second) : std::nullopt);
  }
  return table;
}

Result<std::vector<TracedColumn>> check_text_numbers(WorkerPool::Lease& worker, const Query& query,
                                                     std::span<const QuerySource> sources) {
  const auto has_some = [](const QuerySource& source) {
    return std::ranges::any_of(source.dataframe->caveats.all(), tables::marks_numbers_as_text);
  };
  if (std::ranges::none_of(sources, has_some)) return {};
  TraceTextNumbers request{.query = query};
  for (const QuerySource& source : sources) {
    request.tables.push_back(with_text_numbers(*source.dataframe));
  }
  return worker.ask(request);
}

// As categories, they would be evenly spaced in the order of the rows. Bars and boxes are only
// groups.
Result<void> check_axes(const plot::Spec& spec, std::span<const TracedColumn> text_numbers) {
  for (const auto& [name, values] : text_numbers) {
    const auto is_it = [&](const std::optional<std::string>& column) {
      return column.transform(to_lower) == to_lower(name);
    };
    const bool is_x = spec.kind != plot::Kind::bar && spec.kind != plot::Kind::box && is_it(spec.x);
    if (values &&
        (is_x || is_it(spec.y) || is_it(spec.value) || is_it(spec.lower) || is_it(spec.upper))) {
      return misused_text_numbers("plots", column_sql(name), *values);
    }
  }
  return {};
}

}  // namespace

Caveats AdmittedQuery::caveats(std::span<const SqlColumn> columns) const {
  Caveats all = inherited_caveats(sources, columns);
  all.append(own_caveats);
  for (const auto& [name, values] : text_numbers) {
    if (!values) continue;
    all.add({.severity = Severity::note,
             .kind = std::string(values->decimal_comma ? tables::kCommaNumbersAsText
                                                       : tables::kNumbersAsText),
             .subject = values->source,
             .text = fmt::format("Its numbers are still text in {}.", quote(name)),
             .columns = {name}});
  }
  return all;
}

Result<AdmittedQuery> admit_query(Transaction& transaction, const std::string& sql) {
  const std::chrono::milliseconds timeout = transaction.config().limits.query_timeout;
  std::optional<WorkerPool::Lease> worker(TRY(transaction.lease_worker(timeout)));
  Inspection inspection = TRY(worker->ask(Inspect{sql}));
  // A table that is no dataframe may be a source, and loading that needs a worker too.
  const auto is_dataframe = [&](const TableUse& use) { return transaction.has(use.name); };
  if (!std::ranges::all_of(inspection.tables, is_dataframe)) worker.reset();
  Query query{.sql = sql};
  std::vector<QuerySource> sources;
  for (TableUse& use : inspection.tables) {
    DataframePtr found = TRY(transaction.find(use.name, kMissingTable));
    query.tables.emplace_back(found->name, found->file->path(), found->columns);
    sources.push_back({.dataframe = found,
                       .use = std::move(use),
                       .hides_catalogue = transaction.hides_source(*found)});
  }
  if (!worker) worker.emplace(TRY(transaction.lease_worker(timeout)));
  Caveats own_caveats;
  for (const QuerySource& source : sources) {
    if (transaction.hides_cohort(*source.dataframe)) {
      own_caveats.warn(fmt::format("The table {} hides the saved cohort of that name.",
                                   quote(source.dataframe->name)));
    }
    if (transaction.may_stand_for_source(*source.dataframe)) {
      own_caveats.warn(
          fmt::format("{} is the saved table. Arranger did not answer, and a catalogue of that "
                      "name would come first.",
                      quote(source.dataframe->name)));
    }
    if (!transaction.hides_saved(*source.dataframe)) continue;
    const Dataframe& read = *source.dataframe;
    const bool is_colleagues = read.account != transaction.context().caller.account();
    own_caveats.warn(fmt::format("{} is {}, and not the saved dataframe of that name.",
                                 quote(read.name),
                                 read.cached_source ? "the catalogue"
                                 : is_colleagues    ? "a colleague's dataframe"
                                                    : "a temporary dataframe"));
  }
  if (inspection.has_unlisted_pivot_values) {
    ListedPivots listed = TRY(worker->ask(ListPivotValues{query}));
    query.sql = std::move(listed.sql);
    own_caveats.append(Caveats(listed.caveats));
  }
  std::vector<TracedColumn> text_numbers = TRY(check_text_numbers(*worker, query, sources));
  return AdmittedQuery{.worker = *std::move(worker),
                       .query = std::move(query),
                       .sources = std::move(sources),
                       .own_caveats = std::move(own_caveats),
                       .text_numbers = std::move(text_numbers)};
}

Result<std::vector<std::string>> tables_in(Transaction& transaction, const std::string& sql) {
  WorkerPool::Lease worker =
      TRY(transaction.lease_worker(transaction.config().limits.query_timeout));
  const Inspection inspection = TRY(worker.ask(Inspect{sql}));
  std::vector<std::string> names(inspection.tables.size());
  std::ranges::transform(inspection.tables, names.begin(), &TableUse::name);
  return names;
}

Result<std::vector<SqlColumn>> columns_of(Transaction& transaction, const std::string& sql) {
  AdmittedQuery admitted = TRY(admit_query(transaction, sql));
  return admitted.worker.ask(Describe{std::move(admitted.query)});
}

Result<QueryRows> fetch_rows(Transaction& transaction, const std::string& sql,
                             std::int64_t max_rows, std::int64_t max_bytes) {
  const Limits& limits = transaction.config().limits;
  AdmittedQuery admitted = TRY(admit_query(transaction, sql));
  RowPage page =
      TRY(admitted.worker.ask(Fetch{.query = std::move(admitted.query),
                                    .max_rows = std::min(max_rows, limits.inline_rows),
                                    .max_bytes = std::min(max_bytes, limits.inline_bytes)}));
  Caveats caveats = admitted.caveats(page.columns);
  return QueryRows{.page = std::move(page), .caveats = std::move(caveats)};
}

Result<ResultFile> write_query(Transaction& transaction, const std::string& sql, FileFormat format,
                               const ResultFileLimits& limits) {
  AdmittedQuery admitted = TRY(admit_query(transaction, sql));
  TempPath file(TRY(transaction.folder()));
  // The whole share, not what is left of it: a full workspace must still let its rows out.
  const OutputFile output{
      .path = file.path(),
      .max_bytes = std::min(limits.bytes, transaction.config().limits.account_bytes)};
  WrittenTable table = TRY(admitted.worker.ask(WriteFile{.query = std::move(admitted.query),
                                                         .format = format,
                                                         .output = output,
                                                         .max_rows = limits.rows}));
  Caveats caveats = admitted.caveats(table.columns);
  caveats.append(Caveats(table.caveats));
  return ResultFile{.file = std::move(file),
                    .columns = std::move(table.columns),
                    .row_count = table.row_count,
                    .caveats = std::move(caveats)};
}

Result<Picture> plot_query(Transaction& transaction, const std::string& sql, plot::Spec spec,
                           plot::Format format) {
  const Limits& limits = transaction.config().limits;
  AdmittedQuery admitted = TRY(admit_query(transaction, sql));
  TRY(check_axes(spec, admitted.text_numbers));
  const TempPath png(TRY(transaction.folder()));
  const TempPath svg(TRY(transaction.folder()));
  Picture picture{.caveats = admitted.caveats()};
  Draw request{.query = std::move(admitted.query),
               .spec = std::move(spec),
               .max_points = limits.plot_points,
               .warnings = picture.caveats.warnings(),
               .incomplete = picture.caveats.incomplete(),
               .png = {.path = png.path(), .max_bytes = limits.account_bytes}};
  if (format == plot::Format::svg)
    request.svg = OutputFile{.path = svg.path(), .max_bytes = limits.account_bytes};
  picture.summary = TRY(admitted.worker.ask(request));
  picture.png = TRY(TRY(SourceFile::open(png.path(), "the plot")).read_text(0, SIZE_MAX));
  if (request.svg)
    picture.svg = TRY(TRY(SourceFile::open(svg.path(), "the plot")).read_text(0, SIZE_MAX));
  return picture;
}

Result<plot::Format> picture_format(const std::string& filename) {
  const std::string ending = to_lower(fs::path(filename).extension().native());
  if (ending == ".png") return plot::Format::png;
  if (ending == ".svg") return plot::Format::svg;
  return fail(kInvalidFilename, "A plot is saved as PNG or SVG, so {} must end in .png or .svg.",
              quote(filename));
}

}  // namespace labport::workspace
