#include "app/commands/saved_command.h"

#include "app/commands/terminal_output.h"
#include "base/dates.h"
#include "base/json.h"
#include "base/json_reflection.h"
#include "base/text.h"
#include "project/project.h"

namespace labport::app {
namespace {

struct SavedItem {
  std::string name;
  project::Kind kind{};
  std::int64_t count = 0;
  std::string savedAt;
  std::string summary;
  std::string note;
};

struct SavedList {
  std::string project;
  std::vector<SavedItem> saved;
  std::vector<std::string> warnings;
  std::int64_t checkedOfOtherUsers = 0;  // With --check. Their work is read, but not listed.
};

Result<void> check_rows(const project::Project& project, const project::Key& key,
                        const Work& work) {
  const std::optional<project::OpenRecord> opened = TRY(project.open(key));
  if (!opened) return {};
  return opened->read(work, [](std::string_view /*bytes*/) { return Result<void>(); });
}

Result<SavedList> list_saved(const project::Project& project, bool check, const Work& work) {
  SavedList list{.project = project.path()};
  const auto add = [&](const std::string& owner, const project::Listed& listed) {
    const Result<project::Record>& record = listed.record;
    const Result<void> whole = record.and_then([&](const project::Record& found) {
      return check && found.file ? check_rows(project, found.key, work) : Result<void>();
    });
    if (owner != kLocalOwner) {
      ++list.checkedOfOtherUsers;
      if (!whole) {
        list.warnings.push_back(fmt::format("User {}: {}", quote(owner), whole.error().message));
      }
    } else if (whole) {
      list.saved.push_back({.name = record->key.name,
                            .kind = record->key.kind,
                            .count = record->count,
                            .savedAt = iso_time(record->saved_at),
                            .summary = record->summary,
                            .note = record->note});
    } else {
      list.warnings.push_back(whole.error().message);
    }
    return work.check().has_value();
  };
  std::vector<std::string> owners{std::string(kLocalOwner)};
  if (check) {
    TRY(project.check_integrity());
    owners = TRY(project.owners());
  }
  for (const std::string& owner : owners) {
    for (const project::Kind kind :
         {project::Kind::dataframe, project::Kind::cohort, project::Kind::conversation}) {
      TRY(project.list(owner, kind, std::bind_front(add, owner)));
    }
  }
  TRY(work.check());
  return list;
}

std::string saved_text(const SavedList& list) {
  const std::string of_others =
      list.checkedOfOtherUsers == 0
          ? ""
          : fmt::format("Items of signed-in users that were checked: {}.\n",
                        list.checkedOfOtherUsers);
  if (list.saved.empty() && !of_others.empty()) {
    return fmt::format("In {}:\n{}", list.project, of_others);
  }
  if (list.saved.empty() && list.warnings.empty()) {
    return fmt::format("Nothing is saved in {}. `labport sql QUERY --save NAME` keeps a table.\n",
                       list.project);
  }
  std::vector<std::vector<std::string>> rows{
      {"name", "kind", "count", "saved (UTC)", "what", "note"}};
  for (const SavedItem& item : list.saved) {
    const std::string minute = item.savedAt.substr(kDayLength + 1, 5);
    rows.push_back({readable_text(item.name), std::string(enum_name(item.kind)),
                    fmt::to_string(item.count), item.savedAt.substr(0, kDayLength) + ' ' + minute,
                    readable_text(item.summary), readable_text(item.note)});
  }
  return fmt::format("In {}:\n{}{}", list.project, readable_table(rows), of_others);
}

}  // namespace

Result<ExitStatus> run_saved(const Settings& settings, const SavedOptions& options,
                             const std::stop_token& stop) {
  if (!settings.project.directory) return project::no_project();
  const project::Project project(*settings.project.directory, settings.project.user_bytes);
  project.remove_leftovers();
  const SavedList list = TRY(list_saved(project, options.check, {.stop = stop}));
  TRY(print(options.json ? to_text(to_json(list)) + '\n' : saved_text(list)));
  print_warnings(list.warnings);
  return options.check && !list.warnings.empty() ? ExitStatus::failure : ExitStatus::success;
}

}  // namespace labport::app
