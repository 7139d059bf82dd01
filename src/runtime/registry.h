#pragma once

#include <deque>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "runtime/call.h"
#include "runtime/tool.h"

namespace labport::runtime {

// The values of a prompt's arguments, or of the `{names}` in a resource's URI.
using NamedValues = std::map<std::string, std::string, std::less<>>;

// Offers values for the argument `name` that begin with `prefix`.
using Completer = std::function<std::vector<std::string>(std::string_view name,
                                                         std::string_view prefix, const Caller&)>;

struct Resource {
  std::string uri;  // With `{name}` parts, a template. A part matches anything but a slash.
  std::string name;
  std::string description;
  std::string mime_type;
  bool binary = false;
  std::function<Result<std::string>(const NamedValues&, Call&)> read;
  Completer complete;

  [[nodiscard]] bool is_template() const { return uri.contains('{'); }
};

struct PromptArgument {
  std::string name;
  std::string description;
  bool required = true;
};

struct Prompt {
  std::string name;
  std::string description;
  std::vector<PromptArgument> arguments;
  // Each block becomes one message of the user's. Required arguments are present.
  std::function<Result<Content>(const NamedValues&, Call&)> render;
  Completer complete;
};

// All that a server offers. Fill it from one thread; after that, any thread may read it.
class Registry {
 public:
  // Given names of toolsets and tools, it takes only those. A tool that is named alone comes
  // without its toolset's resources, prompts and instructions.
  explicit Registry(std::vector<std::string> wanted = {}) : wanted_(std::move(wanted)) {}

  // What is added from now on belongs to each of these.
  void begin_toolsets(std::initializer_list<std::string_view> names);
  void add(Tool tool);
  void add(Resource resource);
  void add(Prompt prompt);
  void add_instructions(std::string_view paragraph);

  // Once all is added. If only some was wanted, the instructions say so. Fails with
  // `invalid_setting` if something that was wanted has not been added.
  [[nodiscard]] Result<void> check_tool_selection();

  [[nodiscard]] const std::deque<Tool>& tools() const { return tools_; }
  [[nodiscard]] const std::deque<Resource>& resources() const { return resources_; }
  [[nodiscard]] const std::deque<Prompt>& prompts() const { return prompts_; }
  [[nodiscard]] const std::string& instructions() const { return instructions_; }

  struct ResourceMatch {
    const Resource* resource;
    NamedValues values;
  };

  [[nodiscard]] bool has_tool(std::string_view name) const;

  // The errors of these three suggest the nearest name.
  [[nodiscard]] Result<const Tool*> find_tool(std::string_view name) const;
  [[nodiscard]] Result<const Prompt*> find_prompt(std::string_view name) const;
  [[nodiscard]] Result<ResourceMatch> find_resource(std::string_view uri) const;

 private:
  bool is_wanted(const std::string& name);

  std::vector<std::string> wanted_;
  std::set<std::string> offered_;  // Toolsets and tools, wanted or not.
  bool takes_toolset_ = true;
  std::deque<Tool> tools_;
  std::deque<Resource> resources_;
  std::deque<Prompt> prompts_;
  std::string instructions_;
};

}  // namespace labport::runtime
