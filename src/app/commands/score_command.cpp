#include "app/commands/score_command.h"

#include "app/commands/terminal_output.h"
#include "app/sample/known_answers.h"
#include "base/json.h"
#include "chat/assistant.h"
#include "chat/reasons.h"

namespace labport::app {
namespace {

struct MarkedAnswer {
  std::string question;
  std::string expected;
  std::optional<std::string> given;
  bool right = false;
  std::string answer;
  Omittable<chat::Failure> error;
};

struct ModelScore {
  std::string model;
  std::int64_t right = 0;
  std::int64_t total = 0;
  std::vector<MarkedAnswer> questions;
};

// `model_failed` is the model's own doing only on a server that is known to work.
bool counts_against_model(const chat::Failure& failure, bool server_works) {
  const std::array reasons{chat::kModelRepeats.id, chat::kQuestionLimit.id, chat::kReplyCut.id,
                           chat::kWindowFull.id};
  return std::ranges::contains(reasons, failure.reason) ||
         (server_works && failure.reason == chat::kModelFailed.id);
}

MarkedAnswer marked(const sample::KnownAnswer& known, const chat::Turn& turn) {
  const std::optional<std::string> given = sample::final_value(turn.answer);
  return {.question = std::string(known.question),
          .expected = std::string(known.answer),
          .given = given,
          .right = given && sample::is_right(known, *given),
          .answer = turn.answer,
          .error = turn.error};
}

std::string marked_lines(const MarkedAnswer& mark) {
  if (mark.right) return fmt::format("right  {}\n", mark.question);
  const std::string said =
      mark.error ? mark.error->message
                 : fmt::format("The model gave {}.", mark.given.value_or("no single value"));
  return fmt::format("WRONG  {}\n       It is {}. {}\n", mark.question, mark.expected, said);
}

}  // namespace

Result<ExitStatus> run_score(const chat::Settings& model, bool as_json,
                             const std::stop_token& stop) {
  const std::unique_ptr<Server> server = TRY(Server::create({.demo = true, .chat = model}));
  const chat::Assistant assistant = TRY(server->assistant());
  ModelScore score{.model = model.model, .total = std::ssize(sample::known_answers())};
  fmt::print(stderr, "labport: {} questions about synthetic data go to {} at {}.\n", score.total,
             model.model, assistant.destination().origin);

  bool server_works = false;
  for (const sample::KnownAnswer& known : sample::known_answers()) {
    chat::Conversation conversation;
    const chat::Turn turn =
        assistant.ask(conversation, fmt::format("{} {}", known.question, sample::kAnswerFormat),
                      {.owner = kLocalOwner}, {}, {.stop = stop});
    server->forget(kLocalOwner);  // No question gains from the tables of another.
    server_works |= !turn.error || !turn.rounds.empty();
    if (turn.error && !counts_against_model(*turn.error, server_works)) {
      print_error(turn.error->as_error());
      return ExitStatus::failure;
    }
    const MarkedAnswer& mark = score.questions.emplace_back(marked(known, turn));
    score.right += mark.right ? 1 : 0;
    if (!as_json) TRY(print(marked_lines(mark)));
  }
  TRY(print(as_json ? to_text(to_json(score)) + '\n'
                    : fmt::format("\n{} answered {} of {} rightly.\n", score.model, score.right,
                                  score.total)));
  return ExitStatus::success;
}

}  // namespace labport::app
