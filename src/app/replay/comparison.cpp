#include "app/replay/comparison.h"

#include <set>

#include "base/file_content.h"
#include "base/json.h"
#include "base/parallel.h"
#include "base/text.h"
#include "workspace/sql/sql_tokens.h"

namespace labport::app {
namespace {

// By name. A catalogue may have two files of one name, in different folders.
using InputFiles = std::multimap<std::string, const LineageInput*>;

InputFiles files_of(const LineageStep& step) {
  InputFiles files;
  for (const LineageInput& input : step.inputs) {
    if (input.file) files.emplace(*input.file, &input);
  }
  return files;
}

Result<std::optional<std::string>> digest_of(const LineageInput& input, const Work& work) {
  if (!input.content.value) return std::nullopt;
  return input.content.value->digest(work.silent());
}

// A revision begins with the size.
std::string size_in(const LineageInput& input) {
  const std::string revision = input.revision.value_or("");
  return revision.substr(0, revision.find(':'));
}

class InputComparison {
 public:
  explicit InputComparison(const Work& work) : work_(work) {}

  Result<void> add_step(const LineageStep& then, const LineageStep& now) {
    // The files of two catalogues may have the same names.
    const auto catalogue = string_at(then.arguments, "catalogueId");
    place_ = catalogue ? fmt::format(", of the catalogue {},", *catalogue) : "";
    const InputFiles old_files = files_of(then);
    InputFiles new_files = files_of(now);
    std::vector<const LineageInput*> missing;
    for (const auto& [name, input] : old_files) {
      const auto same_name = new_files.lower_bound(name);
      if (same_name == new_files.end() || same_name->first != name) {
        missing.push_back(input);
      } else {
        TRY(add_file(*input, *new_files.extract(same_name).mapped()));
      }
    }
    // A table's or a catalogue's file may have any name. A run's name is in its rows.
    const bool takes_any_name = then.tool == "load_table" || then.tool == "load_catalogue";
    if (takes_any_name && missing.size() == 1 && new_files.size() == 1) {
      TRY(add_file(*missing.front(), *new_files.begin()->second));
    } else {
      for (const LineageInput* input : missing)
        note(changes_.changed, input->file.value_or("") + place_ + " is missing.");
      for (const std::string& name : new_files | std::views::keys)
        note(changes_.changed, name + place_ + " is new.");
    }
    if (then.output.value.rows_digest != now.output.value.rows_digest) add_servers(then, now);
    return {};
  }

  InputChanges finish() && { return std::move(changes_); }

 private:
  void note(std::vector<std::string>& list, std::string text) {
    if (noted_.insert(text).second) list.push_back(std::move(text));
  }

  Result<void> add_file(const LineageInput& then, const LineageInput& now) {
    std::string name = now.file.value_or("");
    if (then.file.value_or("") != name)
      name += fmt::format(" (in the recipe, {})", then.file.value_or(""));
    name += place_;
    const std::optional<std::string> old_digest = TRY(digest_of(then, work_));
    if (size_in(then) != size_in(now)) {
      note(changes_.changed,
           fmt::format("{} has changed, from {} bytes to {}.", name, size_in(then), size_in(now)));
    } else if (!old_digest) {
      note(changes_.unknown,
           name + " had been touched between its loading and the making of the recipe.");
    } else if (old_digest != TRY(digest_of(now, work_))) {
      note(changes_.changed, name + " has changed, though its size has not.");
    }
    return {};
  }

  void add_servers(const LineageStep& then, const LineageStep& now) {
    const auto sources_of = [](const LineageStep& step) {
      std::vector<std::string> urls;
      for (const LineageInput& input : step.inputs) {
        if (input.url) urls.push_back(*input.url);
      }
      return join(urls, " or ");
    };
    // A catalogue may have moved between a file and a server, which shows in its files.
    if (sources_of(then).empty() && sources_of(now).empty()) return;
    if (sources_of(then).empty() || sources_of(now).empty()) {
      note(changes_.unknown,
           fmt::format("{}{} was read on one side only.", sources_of(then), sources_of(now)));
      return;
    }
    std::string name = sources_of(now);
    if (sources_of(then) != name) name += fmt::format(" (in the recipe, {})", sources_of(then));
    const auto id =
        string_at(then.arguments, then.arguments.contains("alias") ? "alias" : "catalogueId");
    note(changes_.changed, fmt::format("{} gives other rows to {}{}.", name, then.tool,
                                       id ? fmt::format(", as {}", *id) : ""));
  }

  const Work& work_;
  std::string place_;  // What follows a file's name, in the current step.
  InputChanges changes_;
  std::set<std::string> noted_;
};

bool orders_its_rows(const LineageStep* step) {
  if (step->tool != "dataframe_query") return false;
  const auto tokens = workspace::tokenize_sql(string_at(step->arguments, "sql").value_or(""));
  return std::ranges::contains(tokens, "order", &workspace::SqlToken::word);
}

// Those of `columns` that `others` lacks, with their types.
std::string columns_only_in(const workspace::TableIdentity& table,
                            const workspace::TableIdentity& other) {
  const auto shown = [](const workspace::SqlColumn& column) {
    return column.name + ' ' + column.type;
  };
  const auto others = other.columns | std::views::transform(shown) | std::ranges::to<std::set>();
  std::vector<std::string> only;
  for (const workspace::SqlColumn& column : table.columns) {
    if (!others.contains(shown(column))) only.push_back(shown(column));
  }
  return shorten(join(only, ", "), 300);
}

}  // namespace

Result<InputChanges> compare_inputs(const Replay& replay, const Work& work) {
  std::vector<const LineageInput*> read;
  for (const ReplayedStep& step : replay.steps) {
    if (step.now) read.append_range(files_of(*step.now) | std::views::values);
  }
  work.report({.stage = "hashing inputs"});
  TRY(parallel_for(read.size(), worker_threads(), [&](std::size_t i) -> Result<void> {
    TRY(digest_of(*read[i], work));
    return {};
  }));
  InputComparison comparison(work);
  for (const ReplayedStep& step : replay.steps) {
    if (step.now) TRY(comparison.add_step(*step.recorded, *step.now));
  }
  return std::move(comparison).finish();
}

std::optional<std::string> result_difference(const workspace::Recipe& recipe,
                                             const workspace::TableIdentity& now,
                                             const InputChanges& inputs) {
  const std::string lost = columns_only_in(recipe.result, now);
  const std::string gained = columns_only_in(now, recipe.result);
  if (!lost.empty() || !gained.empty()) {
    return fmt::format("Its columns are not the same. Only then: {}. Only now: {}.",
                       lost.empty() ? "none" : lost, gained.empty() ? "none" : gained);
  }
  const workspace::Fingerprint& before = recipe.result.fingerprint;
  const workspace::Fingerprint& after = now.fingerprint;
  if (before.rows != after.rows) {
    return fmt::format("It has {} rows, and had {}.", after.rows, before.rows);
  }
  const bool same_inputs = inputs.changed.empty() && inputs.unknown.empty();
  const std::optional<double> rounding = rounding_between(before, after);
  if (!rounding || *rounding > (same_inputs ? 1e-9 : 1e-13)) {
    return fmt::format("Its {} rows hold other values.", after.rows);
  }
  if (!same_inputs && before.ordered_digest != after.ordered_digest &&
      std::ranges::any_of(recipe.lineage->steps(), orders_its_rows)) {
    return "ORDER BY puts its rows in another order.";
  }
  return std::nullopt;
}

}  // namespace labport::app
