#include "catalogue/opensearch/push.h"

#include <ranges>
#include <set>

#include "base/text.h"
#include "catalogue/back_end.h"
#include "catalogue/opensearch/opensearch.h"

namespace labport::catalogue {
namespace {

void collect_list_paths(const json::value& value, const std::string& path,
                        std::set<std::string>& lists) {
  if (value.is_array()) lists.insert(path);
  for (const json::value& item : as_list(value)) {
    if (item.is_array()) collect_list_paths(item, path, lists);
    if (!item.is_object()) continue;
    for (const auto& [key, inner] : item.get_object()) {
      if (inner.is_structured()) collect_list_paths(inner, path + '.' + std::string(key), lists);
    }
  }
}

// Parses every document, so that a bad line is found before the cluster is touched.
Result<json::object> find_arrays(const LocalContents& contents, const Work& work) {
  std::set<std::string> lists;
  for (std::size_t batch = 0; batch < contents.documents.batch_count(); ++batch) {
    TRY(work.check());
    TRY(contents.documents.visit_batch(batch, [&](const json::object& document) -> Result<void> {
      for (const auto& [key, value] : document) collect_list_paths(value, key, lists);
      return {};
    }));
  }
  for (const Field& field : contents.schema.fields()) {
    for (const json::value& target : as_list(member(field.options, "copy_to"))) {
      lists.insert(scalar_text(target));
    }
  }
  json::object arrays;
  for (const Field& field : contents.schema.fields())
    arrays[field.name] =
        lists.contains(field.alias_of.empty() ? field.stored_name : field.alias_of);
  return arrays;
}

void set_count(json::object& body, const char* name, std::optional<int> count) {
  json::value& settings = body["settings"];
  if (!count) return;
  json::object& all = settings.is_object() ? settings.get_object() : settings.emplace_object();
  // A setting has three spellings, and may be given only once.
  all.erase(name);
  if (object_at(all, "index") != nullptr) all["index"].get_object().erase(name);
  all[fmt::format("index.{}", name)] = *count;
}

Result<void> create_index(json::object body, const json::object& meta, const Cluster& cluster,
                          const PushOptions& options, const Work& work) {
  json::object& mappings = body["mappings"].as_object();
  // Fields outside the mapping are not searchable in the file either.
  mappings.emplace("dynamic", "false");
  mappings["_meta"] = meta;
  set_count(body, "number_of_shards", options.shards);
  set_count(body, "number_of_replicas", options.replicas);
  if (body["settings"].is_null()) body.erase("settings");
  if (options.replace) {
    TRY(cluster.send({.method = "DELETE", .path = "{index}", .accepted_status = 404}, work));
  }
  // Creating fails if someone else has made the index meanwhile.
  TRY(cluster.send({.method = "PUT", .path = "{index}", .body = to_text(body), .repeatable = false},
                   work));
  return {};
}

struct BulkAction {
  std::size_t position = 0;
  std::string lines;
};

// The documents from `first` on, a few megabytes' worth.
Result<std::vector<BulkAction>> next_actions(const DocumentFile& documents, std::size_t first) {
  constexpr std::size_t kBulkBytes = std::size_t{4} << 20U;
  std::vector<BulkAction> actions;
  for (std::size_t at = first, bytes = 0; at < documents.size() && bytes < kBulkBytes; ++at) {
    // With its position as its id, a document that is sent twice is stored once.
    actions.emplace_back(at, fmt::format("{{\"index\":{{\"_id\":\"{}\"}}}}\n{}\n", at + 1,
                                         to_text(TRY(documents.document(at)))));
    bytes += actions.back().lines.size();
  }
  return actions;
}

// Sends again whatever the cluster was too busy for, or failed on by its own fault, and gives up
// only after several tries in a row that settled nothing.
Result<void> send_bulk(std::vector<BulkAction> actions, const DocumentFile& documents,
                       const Cluster& cluster, PushResult& pushed, const Work& work) {
  constexpr int kMostRetries = 8;  // Their pauses come to 25 seconds.
  for (int retries = 0;; ++retries) {
    std::string body;
    for (const BulkAction& action : actions) body += action.lines;
    const json::value reply =
        TRY(cluster.send({.path = "{index}/_bulk?filter_path=items.*.status,items.*.error",
                          .body = std::move(body),
                          .busy_retries = kMostRetries},
                         work));
    const auto items = as_list(member(reply, {"items"}));
    if (items.size() != actions.size()) {
      return fail(kBackEndFailed, "The cluster answered for {} of {} documents.", items.size(),
                  actions.size());
    }
    std::vector<BulkAction> again;
    std::string cause;
    for (auto&& [action, item] : std::views::zip(actions, items)) {
      const json::value& error = member(item, {"index", "error"});
      const std::int64_t status = read_count(member(item, {"index", "status"})).value_or(0);
      if (status == kBusyStatus || status >= 500) {
        cause = cause_of(error);
        again.push_back(std::move(action));
      } else if (error.is_null()) {
        ++pushed.accepted;
      } else {
        pushed.refused.push_back(
            fmt::format("{}: {}", documents.place_of(action.position), cause_of(error)));
      }
    }
    if (again.empty()) return {};
    if (again.size() < actions.size()) retries = 0;
    if (retries == kMostRetries) {
      return fail(kBackEndFailed,
                  "The cluster stayed too busy for {} documents, so the index is left unfinished. "
                  "Push again with --replace. The cluster said: {}",
                  again.size(), cause);
    }
    actions = std::move(again);
    TRY(back_off(retries, work));
  }
}

}  // namespace

Result<PushResult> push(const LocalSource& source, const Cluster& cluster,
                        const PushOptions& options, const Work& work) {
  const json::value existing = TRY(
      cluster.send({.method = "GET", .path = "{index}/_settings", .accepted_status = 404}, work));
  if (!existing.is_null() && !options.replace) {
    return fail(kIndexExists, "The cluster already has an index {}.", quote(cluster.index()));
  }
  const LocalContents contents =
      TRY(LocalContents::read(TRY(LocalFiles::find(source)), source, work));
  const DocumentFile& documents = contents.documents;
  json::object meta;
  if (const json::object* given =
          member(contents.index_body.at("mappings"), {"_meta"}).if_object()) {
    meta = *given;
  }
  json::object& ours =
      meta[kMetaKey].emplace_object() = {{"version", 1},
                                         {"complete", false},
                                         {"config", contents.config},
                                         {"isArray", TRY(find_arrays(contents, work))}};
  for (const Caveat& caveat : documents.caveats.all()) {
    if (caveat.severity != Severity::missing_rows) continue;
    ours.emplace("missingRows", json::array()).first->value().as_array().emplace_back(caveat.text);
  }
  TRY(create_index(contents.index_body, meta, cluster, options, work));

  PushResult pushed{.caveats = documents.caveats};
  for (std::size_t next = 0; next < documents.size();) {
    std::vector<BulkAction> actions = TRY(next_actions(documents, next));
    next += actions.size();
    TRY(send_bulk(std::move(actions), documents, cluster, pushed, work));
    work.report({.stage = "sending documents", .done = next, .total = documents.size()});
  }
  TRY(cluster.send({.path = "{index}/_refresh"}, work));
  ours["complete"] = true;
  ours["refused"] = pushed.refused.size();
  TRY(cluster.send(
      {.method = "PUT", .path = "{index}/_mapping", .body = to_text(json::object{{"_meta", meta}})},
      work));
  return pushed;
}

}  // namespace labport::catalogue
