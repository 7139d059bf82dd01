// What the BrAPI tools share.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/caveats.h"
#include "tools/brapi/brapi_tools.h"
#include "tools/common/transaction.h"

namespace labport::tools::breeding {

using runtime::Call;
using TextArg = Arg<std::optional<std::string>>;
using TextListArg = Arg<std::optional<std::vector<std::string>>>;
using IntegerArg = Arg<std::optional<std::int64_t>>;
using ObjectArg = Arg<std::optional<json::object>>;

[[nodiscard]] inline TextArg alias_arg() { return TextArg("Connection."); }
[[nodiscard]] inline IntegerArg load_limit_arg() { return IntegerArg("Rows inline.", {.min = 1}); }
[[nodiscard]] inline ObjectArg extra_filters_arg() {
  return ObjectArg("See brapi_describe_filters.");
}

[[nodiscard]] inline std::vector<std::string> list_of(const TextListArg& arg) {
  return arg->value_or(std::vector<std::string>());
}

// The caller's connection of that alias, or of `default`.
[[nodiscard]] Result<brapi::ConnectionPtr> connection_for(BrapiTools& tools,
                                                          const std::optional<std::string>& alias,
                                                          const Call& call, bool refresh = false);

// For a tool that only reads from a server.
[[nodiscard]] runtime::ToolInfo read_tool_info(std::string_view name, std::string description);

// The toolset's parts.
void add_connect_tools(runtime::Registry& registry, BrapiTools& tools);
void add_describe_filters_tool(runtime::Registry& registry, BrapiTools& tools);
void add_find_tools(runtime::Registry& registry, BrapiTools& tools);
void add_federated_find_tool(runtime::Registry& registry, BrapiTools& tools);
void add_record_tools(runtime::Registry& registry, BrapiTools& tools);
void add_image_tool(runtime::Registry& registry, BrapiTools& tools);
void add_pedigree_tool(runtime::Registry& registry, BrapiTools& tools);
void add_phenotype_tools(runtime::Registry& registry, BrapiTools& tools);
void add_genotype_tools(runtime::Registry& registry, BrapiTools& tools);
void add_submit_tool(runtime::Registry& registry, BrapiTools& tools);
void add_raw_tools(runtime::Registry& registry, BrapiTools& tools);

// A JSON resource, from what `read` gives for the URI's one decoded value, if it has one.
template <class Read>
[[nodiscard]] runtime::Resource json_resource(const std::string& uri, const std::string& name,
                                              const std::string& description, const Read& read) {
  return {.uri = uri,
          .name = name,
          .description = description,
          .mime_type = "application/json",
          .read = [read](const runtime::NamedValues& values, Call& call) -> Result<std::string> {
            return to_text(to_json(TRY(
                read(values.empty() ? "" : net::percent_decode(values.begin()->second), call))));
          }};
}

}  // namespace labport::tools::breeding
