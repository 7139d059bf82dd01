#include "catalogue/catalogues.h"

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "catalogue/embedded/embedded.h"
#include "catalogue/opensearch/opensearch.h"

namespace labport::catalogue {

Catalogues::Catalogues(const Sources& sources, const cache::Cache& cache)
    : client_(sources.client), allowed_(sources.allowed) {
  if (sources.arranger) {
    arranger_.emplace(*sources.arranger, sources.arranger_token, client_, sources.timeout);
  }
  for (const auto& [id, source] : sources.named) {
    if (!allows(id)) continue;
    if (const auto* remote = std::get_if<ClusterSource>(&source)) {
      named_[id] = opensearch_catalogue(
          id, std::make_shared<Cluster>(remote->address, client_, sources.timeout),
          remote->config_folder);
    } else {
      named_[id] = embedded_catalogue(id, std::get<LocalSource>(source), cache);
    }
  }
}

bool Catalogues::allows(std::string_view id) const {
  return allowed_.empty() || std::ranges::contains(allowed_, id);
}

Result<std::shared_ptr<Catalogue>> Catalogues::find(std::string_view id, const Work& work) {
  if (const auto found = named_.find(id); found != named_.end()) return found->second;
  const CatalogueListing listing = list(work);
  std::vector<std::string> ids;
  for (const std::shared_ptr<Catalogue>& one : listing.catalogues) {
    if (one->id() == id) return one;
    ids.push_back(one->id());
  }
  if (listing.arranger_failure && allows(id)) return std::unexpected(*listing.arranger_failure);
  return fail(kUnknownCatalogue, "There is no catalogue {}.{} The catalogues are: {}.", quote(id),
              did_you_mean(id, ids), ids.empty() ? "none" : join(ids, ", "));
}

CatalogueListing Catalogues::list(const Work& work) {
  CatalogueListing listing;
  Arranger::CataloguesById all = named_;
  if (arranger_) {
    const auto remote = arranger_->catalogues(work);
    if (remote) all.insert((*remote)->begin(), (*remote)->end());
    if (!remote) listing.arranger_failure = remote.error();
  }
  for (const auto& [id, one] : all) {
    if (allows(id)) listing.catalogues.push_back(one);
  }
  return listing;
}

Result<void> Catalogues::store_index(std::string_view id, const Work& work) {
  const auto found = named_.find(id);
  return found != named_.end() ? found->second->store_index(work) : Result<void>();
}

KnownIds Catalogues::known_ids(const Work& work) {
  if (!arranger_ || !allowed_.empty()) return {.ids = configured_ids()};
  const auto known = known_ids_.get([&]() -> Result<std::shared_ptr<const KnownIds>> {
    const CatalogueListing listing = list(work);
    TRY(work.check());
    return std::make_shared<const KnownIds>(
        std::vector(std::from_range, listing.catalogues | std::views::transform(&Catalogue::id)),
        !listing.arranger_failure);
  });
  return known ? **known : KnownIds{.ids = configured_ids(), .complete = false};
}

std::vector<std::string> Catalogues::configured_ids() const {
  if (arranger_ && !allowed_.empty()) return allowed_;
  return named_ | std::views::keys | std::ranges::to<std::vector>();
}

}  // namespace labport::catalogue
