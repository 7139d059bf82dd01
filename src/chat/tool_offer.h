// Which tools a model is shown. All of them would fill a small model's window, so it gets the
// likeliest, and one more with which to ask for the others.
#pragma once

#include "base/caller.h"
#include "chat/providers/protocol.h"
#include "runtime/registry.h"

namespace labport::chat {

inline constexpr std::string_view kMoreTools = "more_tools";

// The most that the first request offers, in bytes of JSON.
inline constexpr std::size_t kFirstOfferBytes = 11'000;

class ToolOffer {
 public:
  // The tools that `caller` has the scopes for. `registry` must outlive this.
  ToolOffer(const runtime::Registry& registry, const Protocol& protocol, const Caller& caller);

  // As the provider takes them. dataframe_query comes first and the latest of `wanted` next,
  // whatever their size. The rest of `wanted` have `max_bytes`, and the others what is left of that
  // and of kFirstOfferBytes.
  [[nodiscard]] json::array tools(std::span<const std::string> wanted, std::size_t max_bytes) const;

  // Any that the model may call, shown or not. Fails with `unknown_tool`.
  [[nodiscard]] Result<const runtime::Tool*> find(std::string_view name) const;

  // The names in the arguments of a call of more_tools.
  [[nodiscard]] Result<std::vector<std::string>> names_asked_for(
      const json::object& arguments) const;

 private:
  [[nodiscard]] json::object definition_of(const runtime::Tool& tool) const;
  [[nodiscard]] json::object more_tools(std::span<const runtime::Tool* const> others) const;

  const runtime::Registry& registry_;
  Protocol protocol_;
  std::vector<const runtime::Tool*> tools_;  // The likeliest first.
};

}  // namespace labport::chat
