// The conversation loop, behind `labport ask` and the page.
#pragma once

#include <memory>

#include "base/caller.h"
#include "base/work.h"
#include "chat/listener.h"
#include "chat/settings.h"

namespace labport::runtime {
class ToolRunner;
}

namespace labport::chat {

class Model;

// Where questions, and the results that the model reads, are sent.
struct Destination {
  Provider provider{};
  std::string origin;
  std::string model;
  bool is_this_machine = false;
};

// Thread-safe, but one conversation belongs to one thread at a time.
class Assistant {
 public:
  // Fails with `chat_unset`. It contacts no server. `runner` must outlive the assistant.
  [[nodiscard]] static Result<Assistant> create(Settings settings, runtime::ToolRunner& runner);

  [[nodiscard]] Destination destination() const;

  // Adds one turn to `conversation`, and gives it with its secrets masked. The model calls tools as
  // `caller`. If the turn fails or is stopped, it has an `error` and the conversation can go on.
  [[nodiscard]] Turn ask(Conversation& conversation, std::string question, const Caller& caller,
                         const Listener& listener, const Work& work) const;

  // Sends one short question that holds none of the user's data. Gives what it found.
  [[nodiscard]] Result<std::string> try_model(const Work& work) const;

 private:
  Assistant(Settings settings, runtime::ToolRunner& runner, std::shared_ptr<Model> model)
      : settings_(std::move(settings)), runner_(&runner), model_(std::move(model)) {}

  Settings settings_;
  runtime::ToolRunner* runner_;
  std::shared_ptr<Model> model_;
};

}  // namespace labport::chat
