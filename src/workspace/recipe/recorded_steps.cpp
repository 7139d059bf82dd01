#include "workspace/recipe/recorded_steps.h"

#include <array>
#include <atomic>
#include <map>

#include "base/credential_names.h"
#include "base/file_content.h"
#include "base/json.h"
#include "base/parallel.h"
#include "base/text.h"

namespace labport::workspace {
namespace {

Result<void> hash_input_files(std::span<const Lineage* const> nodes, const Work& work) {
  std::vector<const FileContent*> files;
  for (const Lineage* node : nodes) {
    for (const LineageInput& input : node->last_step().inputs) {
      if (input.content.value) files.push_back(input.content.value.get());
    }
  }
  std::atomic<std::uint64_t> done = 0;
  return parallel_for(files.size(), worker_threads(), [&](std::size_t i) -> Result<void> {
    TRY(files[i]->digest(work.silent()));
    work.report({.stage = "hashing inputs", .done = ++done, .total = files.size()});
    return {};
  });
}

bool stays_below_root(const fs::path& path) {
  return path.is_relative() && !std::ranges::contains(path, fs::path(".."));
}

std::string portable_path(const fs::path& path, const DataRoot* root) {
  if (root == nullptr) return path.filename();
  const Result<RootedPath> rooted = root->resolve(path.native());
  return rooted ? rooted->relative : path.filename().native();
}

// NOLINTNEXTLINE(misc-no-recursion): the JSON parser bounds the depth.
json::value without_credentials(const json::value& parameters) {
  if (const json::array* items = parameters.if_array()) {
    json::array kept;
    for (const json::value& item : *items) kept.push_back(without_credentials(item));
    return kept;
  }
  if (!parameters.is_object()) return parameters;
  json::object kept;
  for (const auto& [key, value] : parameters.get_object()) {
    if (!names_credential(key)) kept[key] = without_credentials(value);
  }
  return kept;
}

std::string without_credentials_in_query(std::string_view path) {
  const std::size_t mark = path.find('?');
  if (mark == std::string_view::npos) return std::string(path);
  std::vector<std::string> kept;
  for (const auto part : std::views::split(path.substr(mark + 1), '&')) {
    const std::string_view pair(part);
    if (!names_credential(pair.substr(0, pair.find('=')))) kept.emplace_back(pair);
  }
  return fmt::format("{}?{}", path.substr(0, mark), join(kept, "&"));
}

void make_portable(LineageStep& step, const DataRoot* root) {
  json::object& arguments = step.arguments;
  if (step.tool.starts_with("brapi_")) {
    arguments = without_credentials(json::value(arguments)).as_object();
    if (const auto path = string_at(arguments, "path")) {
      arguments["path"] = without_credentials_in_query(*path);
    }
  }
  if (!step.tool.starts_with("load_")) return;
  for (const std::string_view key : {"file", "directory"}) {
    const auto path = string_at(arguments, key);
    if (path && !stays_below_root(*path)) arguments[key] = portable_path(*path, root);
  }
  // The shell's --table names its file as it was typed, from the working directory.
  if (step.tool != "load_table" || step.inputs.empty()) return;
  LineageInput& table = step.inputs.front();
  if (!table.content.value || table.content.value->path().empty()) return;
  table.file = portable_path(table.content.value->path(), root);
  const std::string_view named = string_at(arguments, "file").value_or("");
  if (root == nullptr || portable_path(named, root) != table.file) arguments["file"] = *table.file;
}

Result<json::object> record_step(const Lineage& node, const DataRoot* root,
                                 const std::map<const Lineage*, std::size_t>& numbers,
                                 const Work& work) {
  const LineageStep step = portable_step(node.last_step(), root);
  json::object recorded = to_json(step).as_object();
  auto parent = node.parents().begin();
  for (std::size_t i = 0; const LineageInput& input : step.inputs) {
    json::object& written = recorded.at("inputs").at(i++).as_object();
    if (input.dataframe) written["step"] = numbers.at((parent++)->get());
    if (!input.content.value) continue;
    if (const auto digest = TRY(input.content.value->digest(work))) written["xxh128"] = *digest;
  }
  const StepOutput& output = step.output.value;
  recorded["output"] = output.index;
  if (output.was_required) recorded["required"] = true;
  if (!output.rows_digest.empty()) recorded["rows_digest"] = output.rows_digest;
  return recorded;
}

Omittable<std::string> text_key(const json::object& object, std::string_view key) {
  return string_at(object, key).transform([](auto text) { return std::string(text); });
}

std::optional<std::size_t> number_key(const json::object& object, std::string_view key) {
  const auto number = member(object, key).try_to_number<std::size_t>();
  return number ? std::optional(*number) : std::nullopt;
}

Result<Lineage::Ptr> read_step(const json::value& value, std::span<const Lineage::Ptr> earlier) {
  const auto invalid = [&](std::string_view what) {
    return fail(kInvalidRecipe, "Step {} {}.", earlier.size() + 1, what);
  };
  const json::object* from = value.if_object();
  if (from == nullptr || !string_at(*from, "tool") || object_at(*from, "arguments") == nullptr ||
      !member(*from, "inputs").is_array() || !number_key(*from, "output")) {
    return invalid("lacks its tool, arguments, inputs or output");
  }
  LineageStep step{.dataframe = text_key(*from, "dataframe").value_or(""),
                   .tool = text_key(*from, "tool").value_or(""),
                   .arguments = *object_at(*from, "arguments"),
                   .version = text_key(*from, "version").value_or(""),
                   .output = {{.index = number_key(*from, "output").value_or(0),
                               .was_required = member(*from, "required") == true,
                               .rows_digest = text_key(*from, "rows_digest").value_or("")}}};
  std::vector<Lineage::Ptr> parents;
  for (const json::value& item : array_at(*from, "inputs")) {
    if (!item.is_object()) return invalid("has an input that is no object");
    const json::object& given = item.get_object();
    LineageInput input{.file = text_key(given, "file"),
                       .revision = text_key(given, "revision"),
                       .url = text_key(given, "url"),
                       .time = text_key(given, "time"),
                       .dataframe = text_key(given, "dataframe")};
    if (const auto digest = text_key(given, "xxh128")) {
      input.content.value = std::make_shared<const FileContent>(*digest);
    }
    if (input.dataframe) {
      const std::size_t number = number_key(given, "step").value_or(0);
      if (number == 0 || number > earlier.size()) {
        return invalid("reads a dataframe that no earlier step makes");
      }
      parents.push_back(earlier[number - 1]);
    }
    step.inputs.push_back(std::move(input));
  }
  return std::make_shared<const Lineage>(std::move(step), std::move(parents));
}

}  // namespace

LineageStep portable_step(LineageStep step, const DataRoot* root) {
  make_portable(step, root);
  return step;
}

Result<json::array> record_steps(const Lineage& lineage, const DataRoot* root, const Work& work) {
  const std::vector<const Lineage*> nodes = lineage.nodes();
  TRY(hash_input_files(nodes, work));
  json::array steps;
  std::map<const Lineage*, std::size_t> numbers;
  // Two saved tables each bring their own copy of the steps that they share.
  std::map<std::string, std::size_t> numbers_by_text;
  for (const Lineage* node : nodes) {
    json::object step = TRY(record_step(*node, root, numbers, work));
    const auto [entry, is_new] = numbers_by_text.emplace(to_text(step), steps.size() + 1);
    if (is_new) steps.push_back(std::move(step));
    numbers[node] = entry->second;
  }
  return steps;
}

Result<Lineage::Ptr> lineage_from_steps(const json::array& steps) {
  if (steps.empty()) return fail(kInvalidRecipe, "There are no steps.");
  std::vector<Lineage::Ptr> read;
  for (const json::value& step : steps) {
    Lineage::Ptr next = TRY(read_step(step, read));
    read.push_back(std::move(next));
  }
  return read.back();
}

}  // namespace labport::workspace
