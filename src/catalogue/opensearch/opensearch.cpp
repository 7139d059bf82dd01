#include "catalogue/opensearch/opensearch.h"

#include <algorithm>
#include <set>

#include "catalogue/derived_fields.h"
#include "catalogue/mapping.h"
#include "catalogue/opensearch/cluster_gaps.h"
#include "catalogue/opensearch/cut_fractions.h"
#include "catalogue/opensearch/merged_schema.h"
#include "catalogue/opensearch/query_dsl.h"
#include "catalogue/ttl_cache.h"

namespace labport::catalogue {
namespace {

std::unexpected<Error> incomplete_cluster_reply() {
  return fail(kBackEndFailed,
              "The cluster's reply lacks the total, buckets or mapping that was asked for.");
}

Result<std::int64_t> exact_total(const json::value& reply) {
  const auto total = read_count(member(reply, {"hits", "total", "value"}));
  if (!total || member(reply, {"hits", "total", "relation"}) != "eq")
    return incomplete_cluster_reply();
  return *total;
}

// What each index behind an alias adds to its documents.
struct SourceCompletion {
  std::map<std::string, DerivedFields> by_index;
  std::set<std::string> alias_targets;  // The top-level fields that hold the values of aliases.

  explicit SourceCompletion(const std::map<std::string, Schema>& schemas) {
    for (const auto& [index, schema] : schemas) {
      by_index.emplace(index, schema);
      for (const Field& field : schema.fields()) {
        if (!field.alias_of.empty())
          alias_targets.insert(field.alias_of.substr(0, field.alias_of.find('.')));
      }
    }
  }
};

Result<void> visit_hits(const json::value& reply, const SourceCompletion& completion,
                        const DocumentVisitor& visit) {
  for (const json::value& hit : as_list(member(reply, {"hits", "hits"}))) {
    json::value source = member(hit, {"_source"});
    if (!source.is_object()) {
      return fail(kUnsupportedQuery, "The index keeps no _source, so it has only counts.");
    }
    normalize_document(source);
    const auto derived = completion.by_index.find(scalar_text(member(hit, {"_index"})));
    if (derived != completion.by_index.end()) derived->second.fill(source.get_object());
    TRY(visit(source.get_object()));
  }
  return {};
}

Result<Bucket> read_bucket(const json::value& bucket, const Field& field) {
  const auto documents = read_count(field.level != nullptr ? member(bucket, {"roots", "doc_count"})
                                                           : member(bucket, {"doc_count"}));
  if (!documents) return incomplete_cluster_reply();
  return Bucket{.key = scalar_text(member(bucket, {"key"})), .documents = *documents};
}

class OpenSearchIndex final : public Index {
 public:
  OpenSearchIndex(Schema schema, CatalogueInfo info, SourceCompletion completion,
                  std::shared_ptr<const Cluster> cluster)
      : Index(std::move(schema)),
        info_(std::move(info)),
        completion_(std::move(completion)),
        cluster_(std::move(cluster)),
        gaps_(*cluster_) {}

  [[nodiscard]] const CatalogueInfo& info() const { return info_; }

  Result<SearchResult> search(const Search& search, const Work& work) const override {
    const auto gap = TRY(gaps_.find(search, work));
    SearchResult found = gap ? TRY(TRY(copy_for(*this, search, *gap, work)).search(search, work))
                             : TRY(ask_cluster(search, work));
    found.absent.clear();  // A copy may lack documents that have the values.
    for (const ValueCheck& check : search.value_checks) {
      if (!cluster_knows_values(check)) continue;
      const Facet seen = TRY(facet(value_check_search({check}), *check.field, work));
      found.absent.append_range(absent_values({check}, {seen}));
    }
    return found;
  }

  Result<Caveats> scan(const Search& search, const DocumentVisitor& visit,
                       const Work& work) const override {
    const auto gap = TRY(gaps_.find(search, work));
    if (gap) return TRY(copy_for(*this, search, *gap, work)).scan(search, visit, work);
    std::string scroll;
    const Result<void> outcome = scroll_through(search, visit, scroll, work);
    if (!scroll.empty()) {
      // If this fails, the scroll expires by itself.
      std::ignore = cluster_->send({.method = "DELETE",
                                    .path = "_search/scroll",
                                    .body = to_text(json::object{{"scroll_id", scroll}})},
                                   work);
    }
    return outcome.transform([] { return Caveats(); });
  }

  std::vector<LineageInput> inputs() const override {
    return {LineageInput::of_url(cluster_->index_url())};
  }

  Result<std::string> request_text(const Search& search) const override {
    return to_text(query_of(predicate_of(search.filter)));
  }

 private:
  [[nodiscard]] json::object body_for_hits(const Search& search) const {
    json::object body = hits_body(search);
    if (json::value* source = body.if_contains("_source")) {
      for (const std::string& name : completion_.alias_targets)
        source->as_array().emplace_back(name);
    }
    return body;
  }

  Result<SearchResult> ask_cluster(const Search& search, const Work& work) const {
    SearchResult found;
    if (search.wants_total) {
      const json::value reply = TRY(cluster_->search(body_for_hits(search), work));
      found.total = TRY(exact_total(reply));
      TRY(visit_hits(reply, completion_, [&](const json::object& document) -> Result<void> {
        found.documents.push_back(document);
        return {};
      }));
    }
    for (const Field* field : search.facets)
      found.facets.push_back(TRY(facet(search, *field, work)));
    return found;
  }

  Result<void> scroll_through(const Search& search, const DocumentVisitor& visit,
                              std::string& scroll, const Work& work) const {
    json::object body = body_for_hits(search);
    body.erase("from");
    body["size"] = 1000;
    json::value page = TRY(cluster_->search(body, work, "&scroll=2m"));
    Progress progress{.stage = "reading documents", .total = TRY(exact_total(page))};
    for (;;) {
      scroll = scalar_text(member(page, {"_scroll_id"}));
      TRY(visit_hits(page, completion_, visit));
      const std::size_t got = as_list(member(page, {"hits", "hits"})).size();
      progress.done += got;
      work.report(progress);
      if (progress.done == progress.total) return {};
      // A page that was sent again may have skipped another, which the count then shows.
      if (got == 0 || progress.done > progress.total) {
        return fail(kIncompleteSearch, "The cluster sent {} of {} documents.", progress.done,
                    *progress.total);
      }
      const json::object next{{"scroll", "2m"}, {"scroll_id", scroll}};
      page = TRY(cluster_->send({.path = "_search/scroll", .body = to_text(next)}, work)
                     .and_then(if_complete));
    }
  }

  // Counts are exact only if no shard left a value out. So this asks for every value, and starts
  // again with four times as many partitions whenever a reply was cut.
  Result<Facet> facet(const Search& search, const Field& field, const Work& work) const {
    constexpr std::size_t kMostPartitions = 256;
    const FacetScope scope = scope_of(search.filter, field, search.facets_filter_themselves);
    Facet facet;
    std::vector<Bucket> buckets;
    for (Partition partition; partition.number < partition.count;) {
      const json::value reply = TRY(cluster_->search(facet_body(field, scope, partition), work));
      const json::value* inner = &member(reply, {"aggregations"});
      while (member(*inner, {"in"}).is_object()) inner = &member(*inner, {"in"});
      if (const auto stats = read_stats(member(*inner, {"stats"}))) return Facet{.stats = *stats};
      facet.missing = TRY(read_bucket(member(*inner, {"missing"}), field)).documents;
      for (const json::value& bucket : as_list(member(*inner, {"values", "buckets"}))) {
        buckets.push_back(TRY(read_bucket(bucket, field)));
      }
      ++partition.number;
      if (member(*inner, {"values", "sum_other_doc_count"}) == 0) continue;
      if (partition.count == kMostPartitions) {
        return fail(kUnsupportedQuery, "{} has millions of values. Narrow the SQON.", field.name);
      }
      partition = {.count = partition.count * 4};
      buckets.clear();
    }
    keep_first_buckets(facet, std::move(buckets), search.bucket_limit);
    return facet;
  }

  CatalogueInfo info_;
  SourceCompletion completion_;
  std::shared_ptr<const Cluster> cluster_;
  ClusterGaps gaps_;
};

// A field holds lists if any push saw one, and none only if every index was pushed without.
void apply_pushed_arrays(const std::vector<const json::value*>& pushes, Field& field) {
  const auto seen = [&](const json::value* pushed) {
    return member(*pushed, {"isArray", field.name});
  };
  if (std::ranges::contains(pushes, json::value(true), seen)) {
    field.is_array = true;
  } else if (std::ranges::all_of(pushes, &json::value::is_object) &&
             std::ranges::contains(pushes, json::value(false), seen)) {
    field.is_array = field.declared_array;
  }
}

class OpenSearchCatalogue final : public Catalogue {
 public:
  OpenSearchCatalogue(std::string id, std::shared_ptr<const Cluster> cluster,
                      std::optional<std::filesystem::path> config_folder)
      : Catalogue(std::move(id), BackEnd::opensearch),
        cluster_(std::move(cluster)),
        config_folder_(std::move(config_folder)) {}

  Result<CatalogueInfo> info(const Work& work) override { return TRY(current(work))->info(); }
  Result<std::shared_ptr<const Index>> open(const Work& work) override { return current(work); }

 private:
  Result<std::shared_ptr<const OpenSearchIndex>> current(const Work& work) {
    return index_.get([&] { return read_mapping(work); });
  }

  Result<std::shared_ptr<const OpenSearchIndex>> read_mapping(const Work& work) const {
    const json::value reply =
        TRY(cluster_->send({.method = "GET", .path = "{index}/_mapping"}, work));
    if (!reply.is_object()) return incomplete_cluster_reply();
    // An alias may stand for several indices, each pushed on its own.
    std::vector<const json::value*> pushes;
    for (const auto& index : reply.get_object()) {
      pushes.push_back(&member(index.value(), {"mappings", "_meta", kMetaKey}));
    }
    json::object config;
    std::int64_t refused = 0;
    Caveats caveats;
    for (const json::value* pushed : pushes) {
      if (member(*pushed, {"complete"}) == false) {
        return fail(kIncompleteSearch,
                    "The push to {} has not finished. If it was stopped, push again.",
                    cluster_->index());
      }
      if (const json::object* kept = member(*pushed, {"config"}).if_object())
        merge_absent(config, *kept);
      refused += read_count(member(*pushed, {"refused"})).value_or(0);
      for (const json::value& text : as_list(member(*pushed, {"missingRows"})))
        caveats.add_missing_rows(scalar_text(text));
    }
    if (config_folder_) {
      const json::value as_written = member(config, kKeysAsWritten);
      config = TRY(read_config(*config_folder_));
      config[kKeysAsWritten] = as_written;
    }
    std::map<std::string, Schema> schemas;
    for (const auto& [name, index] : reply.get_object()) {
      if (const json::object* mappings = member(index, {"mappings"}).if_object()) {
        schemas.emplace(name, TRY(schema_from(*mappings, config)));
      }
    }
    Schema schema = merged_schema(schemas, caveats);
    // A pushed index has the types that its file has, and must answer as that does.
    if (!std::ranges::all_of(pushes, &json::value::is_object))
      TRY(widen_fields_with_fractions(*cluster_, schemas, schema, caveats, work));
    for (Field& field : schema.fields()) apply_pushed_arrays(pushes, field);
    if (refused > 0) {
      caveats.add_missing_rows(fmt::format(
          "The index lacks {} documents that were refused when it was pushed.", refused));
    }
    auto index = std::make_shared<OpenSearchIndex>(std::move(schema),
                                                   CatalogueInfo::from_config(id(), config),
                                                   SourceCompletion(schemas), cluster_);
    index->caveats = std::move(caveats);
    return index;
  }

  std::shared_ptr<const Cluster> cluster_;
  std::optional<std::filesystem::path> config_folder_;
  TtlCache<OpenSearchIndex> index_;
};

}  // namespace

std::shared_ptr<Catalogue> opensearch_catalogue(
    std::string id, std::shared_ptr<const Cluster> cluster,
    std::optional<std::filesystem::path> config_folder) {
  return std::make_shared<OpenSearchCatalogue>(std::move(id), std::move(cluster),
                                               std::move(config_folder));
}

}  // namespace labport::catalogue
