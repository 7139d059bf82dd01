#include "app/commands/ask_command.h"

#include <unistd.h>

#include "app/commands/line_reader.h"
#include "app/commands/progress_bar.h"
#include "app/commands/score_command.h"
#include "app/commands/terminal_output.h"
#include "base/json.h"
#include "base/text.h"
#include "catalogue/query.h"
#include "catalogue/sqon/describe.h"
#include "chat/providers/model.h"
#include "chat/stored_conversations.h"

namespace labport::app {
namespace {

struct CallReport {
  std::string tool;
  json::object arguments;
  bool ok = false;
  Omittable<chat::Failure> error;
};

struct AnswerReport {
  std::string answer;
  std::vector<CallReport> calls;
  std::vector<std::string> warnings;
  std::vector<std::string> unverified_numbers;
  Omittable<std::string> conversation;  // If it was kept.
  Omittable<chat::Failure> error;
};

AnswerReport report_of(const chat::Turn& turn) {
  AnswerReport report{.answer = turn.answer,
                      .warnings = turn.warnings,
                      .unverified_numbers = turn.unverified_numbers,
                      .error = turn.error};
  for (const chat::MadeCall& call : turn.calls()) {
    report.calls.emplace_back(call.tool, call.arguments, call.ok, call.error);
  }
  return report;
}

bool is_terminal(int descriptor) { return ::isatty(descriptor) == 1; }

// A line on standard error. The model chose much of the text, so it must not drive the terminal.
void tell(const std::string& line) { fmt::print(stderr, "{}\n", readable_text(line)); }

void tell_call(const chat::MadeCall& call) {
  constexpr std::size_t kLongest = 400;
  tell(fmt::format("  {} {}", call.tool, shorten(to_text(call.arguments), kLongest)));
}

// A model may write a filter itself, and never ask build_sqon for its words. Empty without one.
Result<std::string> filter_in_words(const json::object& arguments,
                                    catalogue::Catalogues* catalogues, const Work& work) {
  const json::value& given = member(arguments, "sqon");
  const json::value written = given.is_string() ? TRY(parse_json(given.get_string())) : given;
  if (catalogues == nullptr || !written.is_object()) return "";
  const catalogue::Sqon sqon = TRY(catalogue::parse_sqon(written.get_object(), "sqon", {}));
  const auto source = TRY(catalogues->find(string_at(arguments, "catalogueId").value_or(""), work));
  const auto index = TRY(source->open(work));
  const catalogue::Query query =
      TRY(catalogue::check_query({.sqon = sqon, .wants_hits = true}, index->schema()));
  return catalogue::describe(query.search.filter);
}

void tell_result(const chat::MadeCall& call, catalogue::Catalogues* catalogues, const Work& work) {
  constexpr std::size_t kLongest = 600;
  if (call.error) return tell("    failed: " + shorten(call.error->message, kLongest));
  std::string words(string_at(call.result, "summary").value_or(""));
  if (words.empty()) words = filter_in_words(call.arguments, catalogues, work).value_or("");
  if (!words.empty()) tell("    " + shorten(words, kLongest));
}

// One conversation at a shell.
class Asker {
 public:
  Asker(const chat::Assistant& assistant, catalogue::Catalogues* catalogues,
        const chat::StoredConversations* stored, chat::Conversation conversation, bool as_json)
      : assistant_(assistant),
        catalogues_(catalogues),
        stored_(stored),
        conversation_(std::move(conversation)),
        as_json_(as_json) {}

  // Whether it was answered.
  Result<bool> ask(const std::string& question, const std::stop_token& stop) {
    std::optional<ProgressBar> bar(std::in_place);
    const Work work = bar->work(stop);
    const auto wipe_bar = [&] { bar.emplace(); };
    chat::Listener listener;
    if (!as_json_) {
      listener.on_call_begun = [&](const chat::MadeCall& call) {
        end_streamed_text();
        tell_call(call);
      };
      listener.on_call_ended = [&](const chat::MadeCall& call) {
        wipe_bar();
        tell_result(call, catalogues_, {.stop = stop});
      };
    }
    if (!as_json_ && is_terminal(STDOUT_FILENO)) {
      listener.on_text = [&](std::string_view text) {
        if (!std::exchange(has_streamed_, true)) wipe_bar();
        std::ignore = print(text);
      };
      listener.on_restart = [&] {
        if (end_streamed_text()) tell("That reply was cut off: ignore it.");
      };
    }
    if (has_person_) {
      listener.consent = [&](const std::string& what) {
        wipe_bar();
        return agrees_to(what, stop);
      };
    }
    const chat::Turn turn =
        assistant_.ask(conversation_, question, {.owner = kLocalOwner}, listener, work);
    bar.reset();
    TRY(show(turn));
    return !turn.error;
  }

  Result<ExitStatus> converse(StopOnSignal& signals) {
    if (has_person_) tell("Ask a question. Ctrl-C stops an answer, and Ctrl-D ends.");
    bool all_answered = true;
    for (;;) {
      const std::stop_token stop = signals.token();
      if (has_person_) fmt::print(stderr, "\n> ");
      const std::optional<std::string> line = input_.next(stop);
      if (!line) break;
      if (!trim(*line).empty()) all_answered &= TRY(ask(std::string(trim(*line)), stop));
      if (stop.stop_requested() && !(has_person_ && signals.resume_after_interrupt())) break;
    }
    if (has_person_ && is_kept_) {
      fmt::print(stderr, "\nTo go on later, add --continue {}\n", conversation_.id);
    }
    return all_answered || has_person_ ? ExitStatus::success : ExitStatus::failure;
  }

 private:
  bool end_streamed_text() {
    if (has_streamed_) std::ignore = print("\n");
    return std::exchange(has_streamed_, false);
  }

  bool agrees_to(const std::string& question, const std::stop_token& stop) {
    input_.discard_typed();
    for (const auto line : std::views::split(question, '\n'))
      tell(std::string(line.begin(), line.end()));
    fmt::print(stderr, "Type yes to allow it: ");
    const std::string answer = to_lower(trim(input_.next(stop).value_or("")));
    return answer == "yes" || answer == "y";
  }

  Result<void> show(const chat::Turn& turn) {
    AnswerReport report = report_of(turn);
    const Result<void> kept = stored_ != nullptr ? stored_->save(conversation_) : Result<void>();
    if (!kept) tell("labport: This conversation is not kept. " + kept.error().message);
    is_kept_ = kept && stored_ != nullptr;
    if (is_kept_) report.conversation = conversation_.id;

    if (as_json_) {
      TRY(print(to_text(to_json(report)) + '\n'));
    } else if (!end_streamed_text() && !turn.error) {
      TRY(print(report.answer + '\n'));
    }
    if (!report.unverified_numbers.empty()) {
      report.warnings.push_back(
          fmt::format("No result holds these numbers of the answer, so check them: {}.",
                      join(report.unverified_numbers, "; ")));
    }
    if (!as_json_) print_warnings(report.warnings);
    if (turn.error) {
      print_error(turn.error->as_error());
    }
    return {};
  }

  const chat::Assistant& assistant_;
  catalogue::Catalogues* catalogues_;
  const chat::StoredConversations* stored_;
  chat::Conversation conversation_;
  const bool as_json_;
  const bool has_person_ = is_terminal(STDIN_FILENO) && is_terminal(STDERR_FILENO);
  LineReader input_;
  bool has_streamed_ = false;  // Some text is on the terminal, with no line break after it yet.
  bool is_kept_ = false;
};

Result<ExitStatus> delete_conversation(const Settings& settings, const std::string& id) {
  if (!settings.project.directory) return project::no_project();
  project::Project project(*settings.project.directory, settings.project.user_bytes);
  TRY(chat::StoredConversations(project, kLocalOwner).remove(id));
  return ExitStatus::success;
}

}  // namespace

Result<ExitStatus> run_ask(Settings settings, const AskOptions& options, StopOnSignal& signals) {
  if (options.score) return run_score(settings.chat, options.json, signals.token());
  if (options.deleted) return delete_conversation(settings, *options.deleted);
  if (options.question && trim(*options.question).empty()) {
    return fail(kInvalidArguments, "The question is empty.");
  }
  TRY(chat::Model::create(settings.chat));  // A missing model is said before a missing source.
  const bool has_named_runs = settings.data_directory || settings.demo;
  const bool has_tables = !options.tables.files.empty() || !options.tables.loads.empty();
  // A model is not let into the working directory merely because a table was named.
  settings.needs_source = !has_tables;
  const std::unique_ptr<Server> server = TRY(Server::create(settings));
  const chat::Assistant assistant = TRY(server->assistant());
  {
    ShellSession session(*server, {.stop = signals.token()}, has_named_runs);
    TRY(session.add_tables(options.tables, {}));
    print_warnings(session.warnings());
  }

  std::optional<chat::StoredConversations> stored;
  if (server->project() != nullptr) stored.emplace(*server->project(), kLocalOwner);
  if (options.continued && !stored) return project::no_project();
  Asker asker(assistant, server->catalogues(), stored ? &*stored : nullptr,
              options.continued && stored ? TRY(stored->load(*options.continued))
                                          : chat::new_conversation(),
              options.json);
  const chat::Destination to = assistant.destination();
  tell(fmt::format("labport: Questions, and the results that the model reads, go to {} at {}.",
                   to.model, to.origin));
  if (!options.question) return asker.converse(signals);
  return TRY(asker.ask(*options.question, signals.token())) ? ExitStatus::success
                                                            : ExitStatus::failure;
}

}  // namespace labport::app
