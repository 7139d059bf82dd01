#include "app/commands/commands.h"
#include "app/commands/progress_bar.h"
#include "app/commands/terminal_output.h"
#include "app/settings/named_sources.h"
#include "base/text.h"

namespace labport::app {

Result<ExitStatus> run_push(const Settings& settings, const GivenValues& given,
                            const PushOptions& options, const std::stop_token& stop) {
  const catalogue::Sources& sources = settings.catalogues.sources;
  const auto found = sources.named.find(options.id);
  if (found == sources.named.end()) {
    return fail(kInvalidSetting, "Name the catalogue as ID=PATH, or by its ID in labport.toml.");
  }
  const auto& [id, source] = *found;
  const auto* local = std::get_if<catalogue::LocalSource>(&source);
  if (local == nullptr) return fail(kInvalidSetting, "Only a local file or folder can be pushed.");
  std::string url = options.url;
  while (url.ends_with('/')) url.pop_back();
  if (std::ranges::count(url, '/') == 2) url += '/' + to_lower(id);
  net::Client client(sources.client);
  // A bulk request takes longer than a search.
  const catalogue::Cluster cluster(
      TRY(cluster_address(given, {.name = "the URL for", .id = id, .text = url})), client,
      std::max<std::chrono::milliseconds>(sources.timeout, std::chrono::minutes(2)));
  const catalogue::PushResult pushed = TRY([&] {
    ProgressBar bar;
    return push(*local, cluster, options.how, bar.work(stop));
  }());
  print_warnings(pushed.caveats.warnings());
  for (std::string refusal : pushed.refused) {
    // It quotes the document, which must not steer the terminal.
    std::ranges::replace_if(refusal, [](char c) { return c >= 0 && c < ' '; }, ' ');
    fmt::print(stderr, "labport: refused: {}\n", refusal);
  }
  TRY(print(fmt::format("Loaded {} documents into {}.\n", pushed.accepted, cluster.index())));
  if (pushed.refused.empty()) return ExitStatus::success;
  return fail(catalogue::kDocumentsRefused, "The cluster refused {} of {} documents.",
              pushed.refused.size(), pushed.refused.size() + pushed.accepted);
}

}  // namespace labport::app
