#include "catalogue/embedded/document_file.h"

#include <algorithm>
#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parse.hpp>
#include <ranges>
#include <set>

#include "base/dates.h"
#include "base/json.h"
#include "base/temp_directory.h"
#include "base/text.h"
#include "catalogue/documents.h"
#include "catalogue/reasons.h"
#include "db/database.h"
#include "db/names.h"
#include "tables/json_records.h"
#include "tables/text_file.h"

namespace labport::catalogue {
namespace {

Result<json::value> parse_document(std::string_view text, json::storage_ptr storage = {}) {
  json::parse_options options;
  options.max_depth = kDefaultJsonDepth;
  options.numbers = json::number_precision::precise;
  options.allow_infinity_and_nan = true;  // Python's json module writes NaN and Infinity.
  boost::system::error_code error;
  json::value value = json::parse(text, error, std::move(storage), options);
  if (error) return fail(kBadCatalogue, "it is not valid JSON: {}.", error.message());
  return value;
}

// SQL writes a space before a time, where an index wants a T.
void use_iso_time_separator(json::value& value) {
  if (json::array* items = value.if_array()) std::ranges::for_each(*items, use_iso_time_separator);
  if (json::object* members = value.if_object()) {
    for (auto& entry : *members) use_iso_time_separator(entry.value());
  }
  json::string* text = value.if_string();
  if (text != nullptr && text->size() > kDayLength && parse_iso_date(*text))
    (*text)[kDayLength] = 'T';
}

// Detects a line of a bulk request, such as {"index": {"_id": "7"}}, which would otherwise count as
// a document.
bool is_bulk_action(const json::object& line) {
  if (line.size() != 1 || (!line.contains("index") && !line.contains("create"))) return false;
  const json::object* keys = line.begin()->value().if_object();
  return keys != nullptr &&
         std::ranges::all_of(*keys, [](const auto& one) { return one.key().starts_with('_'); });
}

// The stored name of each column. Dots make objects only in a header that reads as a path, and
// that hides no other column.
std::vector<std::string> field_names(const std::vector<Column>& columns, bool has_mapping,
                                     Caveats& caveats) {
  std::set<std::string_view> given;
  for (const Column& column : columns) given.insert(column.name);
  std::vector<std::string> names;
  for (const Column& column : columns) {
    const std::string& name = column.name;
    bool is_path = has_mapping
                       ? !name.starts_with('.') && !name.ends_with('.') && !name.contains("..")
                       : reads_as_path(name);
    for (std::size_t dot = name.find('.'); dot != std::string::npos;
         dot = name.find('.', dot + 1)) {
      is_path = is_path && !given.contains(name.substr(0, dot));
    }
    names.push_back(is_path ? name : with_stored_dots(name));
  }
  names = db::distinct_names(names);
  for (const auto& [stored, column] : std::views::zip(names, columns)) {
    const std::string name = with_plain_dots(stored);
    if (name == column.name) continue;
    caveats.add({.kind = "column_renamed",
                 .text = fmt::format("The column {} is the field {}.", quote(column.name), name),
                 .columns = {name}});
  }
  return names;
}

// The table reader's messages name options as the arguments of `load_table`.
constexpr std::string_view kWhereOptionsGo = " A catalogue takes that option in labport.toml.";

}  // namespace

class DocumentFile::Reader final : public RowSink {
 public:
  Reader(const SourceFile& file, const ReadOptions& options, const Work& work)
      : file_(file), options_(options), table_(options.table), work_(work) {
    documents.name_ = file.name();
    table_.max_unpacked_bytes = static_cast<std::int64_t>(options.max_bytes);
    table_.id_columns = options.id_columns;
    table_.text_columns_exist = false;
  }

  Result<void> read() {
    const tables::Format format = TRY(tables::format_of(file_));
    TRY(check_size(file_.stamp().size));
    Caveats of_table;
    if (format == tables::Format::json && !options_.shapes_cells) {
      if (tables::ending_of(file_.name()) != ".json") return read_lines();
      TRY(tables::read_json_records(file_, table_, of_table,
                                    [&](const json::value& record) { return add_value(record); }));
    } else if (format == tables::Format::parquet) {
      if (options_.shapes_cells)
        return fail(kBadCatalogue, "{} is typed already, and takes no options.",
                    quote(file_.name()));
      db::Database database = TRY(db::Database::open());
      TRY(read_parquet(database));
    } else {
      documents.unit_ = "Data row";
      const TempDirectory scratch = TRY(TempDirectory::create());
      of_table = TRY(tables::read_table(file_, scratch.path() / "text", table_, *this));
      TRY(check_text_columns());
    }
    keep_warnings(of_table);
    return {};
  }

  void set_columns(std::vector<Column> columns) override {
    keys_ = field_names(columns, options_.has_mapping, documents.caveats);
    for (const auto& [key, column] : std::views::zip(keys_, columns)) {
      const bool is_text = std::ranges::contains(table_.text_columns, column.name) ||
                           std::ranges::contains(table_.id_columns, column.name);
      documents.declared.emplace_back(key, is_text ? "keyword" : "");
    }
    columns_ = std::move(columns);
  }

  Result<void> add_row(std::span<const Cell> row) override {
    json::object document;
    for (const auto& [key, column, cell] : std::views::zip(keys_, columns_, row)) {
      if (options_.omits_nulls && std::holds_alternative<std::monostate>(cell)) continue;
      json::value& value = document[key];
      std::visit(
          [&]<class T>(const T& given) {
            if constexpr (!std::same_as<T, std::monostate>) value = given;
          },
          cell);
      if (column.type == ColumnType::json && value.is_string()) {
        value = parse_document(value.get_string()).value_or(value);
      } else if (column.type != ColumnType::text) {
        use_iso_time_separator(value);
      }
    }
    return add_value(std::move(document));
  }

  DocumentFile documents;

 private:
  [[nodiscard]] Result<void> check_text_columns() const {
    std::vector<std::string> names;
    names.reserve(columns_.size());
    for (const Column& column : columns_) names.push_back(column.name);
    for (const std::string& name : options_.table.text_columns) {
      if (std::ranges::contains(names, name)) continue;
      return fail(kBadCatalogue, "text_columns names {}, but the header of {} does not.{}",
                  quote(name), quote(file_.name()), did_you_mean(name, names));
    }
    return {};
  }

  // Keeps the table reader's warnings, with the fields that its columns became.
  void keep_warnings(const Caveats& of_table) {
    for (Caveat caveat : of_table.all()) {
      if (caveat.severity == Severity::note) continue;
      for (std::string& name : caveat.columns) {
        const auto column = std::ranges::find(columns_, name, &Column::name);
        if (column != columns_.end()) {
          name = with_plain_dots(keys_.at(static_cast<std::size_t>(column - columns_.begin())));
        }
      }
      if (caveat.text.contains('`')) caveat.text += kWhereOptionsGo;
      documents.caveats.add(std::move(caveat));
    }
  }

  [[nodiscard]] Result<void> check_size(std::size_t bytes) const {
    TRY(check_catalogue_size(file_.name(), bytes, options_.max_bytes));
    return work_.check();
  }

  Result<void> add(std::string_view text, std::size_t number) {
    TRY(check_size(documents.bytes() + text.size()));
    documents.add(text, number);
    return {};
  }

  Result<void> add_value(json::value record) {
    if (!options_.has_mapping) keep_dots_in_names(record);
    normalize_document(record);
    return add(to_text(record), documents.size() + 1);
  }

  Result<void> read_lines() {
    documents.unit_ = "Line";
    documents.parser.keeps_dots = !options_.has_mapping;
    std::string line;
    std::size_t number = 1;
    const auto end_line = [&] {
      Result<void> added = trim(line).empty() ? work_.check() : add(line, number);
      line.clear();
      ++number;
      return added;
    };
    TRY(tables::read_as_text(file_, table_, [&](std::string_view piece) -> Result<void> {
      for (std::size_t end = piece.find('\n'); end != std::string_view::npos;
           end = piece.find('\n')) {
        line += piece.substr(0, end);
        TRY(end_line());
        piece.remove_prefix(end + 1);
      }
      line += piece;
      work_.report(
          {.stage = "reading the file", .done = documents.bytes(), .total = file_.stamp().size});
      return {};
    }));
    return end_line();
  }

  Result<void> read_parquet(db::Database& database) {
    // Link to the file under a plain name, since DuckDB takes brackets in a path for a pattern.
    const TempDirectory scratch = TRY(TempDirectory::create());
    const fs::path link = scratch.path() / "table";
    fs::create_symlink(file_.path(), link);
    TRY(database.execute("SET TimeZone = 'UTC'"));
    const std::string source =
        fmt::format("read_parquet({}, hive_partitioning = false)", db::sql_text(link.native()));
    std::vector<std::string> selected;
    std::vector<std::string> timed;
    // A FLOAT is converted through its shortest text, so that 70.3 does not become 70.30000305.
    db::Rows columns = TRY(database.query(fmt::format(
        R"sql(SELECT column_name, column_type, regexp_replace(column_type, '(^| )FLOAT($|[,)\[])', '\1VARCHAR\2', 'g'),
              regexp_replace(column_type, '(^| )FLOAT($|[,)\[])', '\1DOUBLE\2', 'g') FROM (DESCRIBE FROM {}))sql",
        source)));
    while (TRY(columns.next())) {
      const auto cell = [&](std::size_t i) { return std::get<std::string_view>(columns.row()[i]); };
      if (cell(1).contains("TIMESTAMP")) timed.emplace_back(cell(0));
      const std::string name = db::sql_name(cell(0));
      selected.push_back(
          cell(1) == cell(2) ? name : fmt::format("{0}::{1}::{2} AS {0}", name, cell(2), cell(3)));
    }
    db::Rows rows = TRY(database.query(
        fmt::format("SELECT to_json(labport_row)::VARCHAR FROM (SELECT {} FROM {}) labport_row",
                    join(selected, ", "), source)));
    while (TRY(rows.next())) {
      json::value record = TRY(parse_document(std::get<std::string_view>(rows.row().front())));
      for (const std::string& key : timed) use_iso_time_separator(record.as_object()[key]);
      TRY(add_value(std::move(record)));
    }
    return {};
  }

  const SourceFile& file_;
  const ReadOptions& options_;
  tables::Options table_;
  const Work& work_;
  std::vector<Column> columns_;
  std::vector<std::string> keys_;
};

Result<SourceFile> open_catalogue_file(const fs::path& path) {
  constexpr std::string_view kPointer = "version https://git-lfs";
  std::error_code absent;
  SourceFile file = TRY(SourceFile::open(fs::weakly_canonical(path, absent), path.filename()));
  if (TRY(file.read_text(0, kPointer.size())) != kPointer) return file;
  return fail(kBadCatalogue,
              "{} is a Git LFS pointer, not the data. Fetch the data with `git lfs pull`.",
              quote(file.name()));
}

Result<void> check_catalogue_size(std::string_view name, std::size_t bytes, std::size_t max_bytes) {
  if (bytes <= max_bytes) return {};
  return fail(kCatalogueTooLarge, "{} comes to more than {} bytes (LABPORT_MAX_CATALOGUE_BYTES).",
              quote(name), max_bytes);
}

Result<DocumentFile> DocumentFile::read(const fs::path& path, const ReadOptions& options,
                                        const Work& work) {
  const SourceFile file = TRY(open_catalogue_file(path));
  Reader reader(file, options, work);
  TRY(file.if_unchanged(reader.read()).transform_error([&](Error error) {
    // A catalogue may have several files.
    if (!error.is(kCancelled) && !error.message.contains(file.name()))
      error.message.insert(0, file.name() + ": ");
    if (error.message.contains('`') || error.reason.hint.contains('`'))
      error.message += kWhereOptionsGo;
    return error;
  }));
  return std::move(reader.documents);
}

DocumentFile DocumentFile::without_documents() const {
  DocumentFile empty(name_, unit_);
  empty.caveats = caveats;
  empty.declared = declared;
  return empty;
}

void DocumentFile::add(std::string_view text, std::size_t number) {
  constexpr std::size_t kBlockBytes = std::size_t{1} << 20U;
  if (blocks_.empty() || blocks_.back().capacity() - blocks_.back().size() < text.size()) {
    blocks_.emplace_back().reserve(std::max(kBlockBytes, text.size()));
  }
  const auto start = blocks_.back().insert(blocks_.back().end(), text.begin(), text.end());
  texts_.emplace_back(std::string_view(start, blocks_.back().end()), number);
  bytes_ += text.size();
}

std::string DocumentFile::place_of(std::size_t position) const {
  return fmt::format("{} {} of {}", unit_, texts_.at(position).number, name_);
}

Result<json::object> DocumentParser::parse(std::string_view text, json::storage_ptr storage) const {
  json::value value = TRY(parse_document(text, std::move(storage)));
  if (!value.is_object()) return fail(kBadCatalogue, "it is not a JSON object.");
  if (is_bulk_action(value.get_object())) {
    return fail(kBadCatalogue,
                "it is an action of a bulk request, not a document. Remove those lines.");
  }
  if (keeps_dots) keep_dots_in_names(value);
  normalize_document(value);
  derived_fields.fill(value.get_object());
  return std::move(value.get_object());
}

Result<json::object> DocumentFile::document(std::size_t position, json::storage_ptr storage) const {
  Result<json::object> parsed = parser.parse(text_of(position), std::move(storage));
  if (!parsed) return fail(kBadCatalogue, "{}: {}", place_of(position), parsed.error().message);
  return parsed;
}

Result<void> DocumentFile::visit_batch(
    std::size_t batch, const std::function<Result<void>(const json::object&)>& visit) const {
  std::vector<unsigned char> buffer(std::size_t{256} << 10U);
  for (std::size_t i = batch * kBatchSize; i < std::min(size(), (batch + 1) * kBatchSize); ++i) {
    json::monotonic_resource arena(buffer.data(), buffer.size());
    if (const Result<void> done = visit(TRY(document(i, &arena))); !done) {
      return fail(kBadCatalogue, "{}: {}", place_of(i), done.error().message);
    }
  }
  return {};
}

}  // namespace labport::catalogue
