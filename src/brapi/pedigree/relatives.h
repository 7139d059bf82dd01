#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "brapi/query/find_rows.h"

namespace labport::brapi {

enum class RelativeKind : std::uint8_t { parents, progeny };

inline constexpr std::size_t kMostLinesInWholePedigree = 100'000;

// "a, b, c, d, e and more", for a message.
[[nodiscard]] std::string first_few(std::span<const std::string> ids);

// Whether the entry only holds the place of a parent that is not known. Taken for a line, it would
// relate all the lines that have it.
[[nodiscard]] bool is_unknown_relative(const json::object& relative);

// The parents, or the progeny, of germplasm.
class RelativesSource {
 public:
  RelativesSource() = default;
  RelativesSource(const RelativesSource&) = delete;
  RelativesSource& operator=(const RelativesSource&) = delete;
  RelativesSource(RelativesSource&&) = delete;
  RelativesSource& operator=(RelativesSource&&) = delete;
  virtual ~RelativesSource() = default;

  // Looks up `ids`, and `depth` generations from them where that costs no more requests.
  [[nodiscard]] virtual Result<void> fetch(std::vector<std::string> ids, std::int64_t depth) = 0;

  // The relatives of `id` as the server lists them, or null if the look-up failed.
  [[nodiscard]] virtual const std::vector<json::object>* of(const std::string& id) const = 0;
  [[nodiscard]] virtual std::optional<std::string> name_of(const std::string& id) const = 0;
};

// Asks a server, and remembers the answers. It uses /search/pedigree or /pedigree, which give
// several generations at once, and /germplasm/{id}/… for whatever they leave out. An id that cannot
// be looked up is recorded in `caveats` as missing rows.
class RelativesLookup final : public RelativesSource {
 public:
  // All three references must outlive it.
  RelativesLookup(const Connection& connection, RelativeKind link, Caveats& caveats,
                  const Work& work)
      : connection_(connection), link_(link), caveats_(caveats), work_(work) {}

  // Whether the server lists any endpoint for this kind of relative.
  [[nodiscard]] bool is_offered() const;

  // For a look-up of progeny: asks for each node's parents too, and tells them to `parents`, which
  // saves it a request for each line. `parents` must outlive this.
  void share_parents_with(RelativesLookup& parents) { parents_ = &parents; }

  [[nodiscard]] Result<void> fetch(std::vector<std::string> ids, std::int64_t depth) override;
  [[nodiscard]] const std::vector<json::object>* of(const std::string& id) const override;
  [[nodiscard]] std::optional<std::string> name_of(const std::string& id) const override;

 private:
  static constexpr std::int64_t kMostGenerationsAtOnce = 10;

  [[nodiscard]] std::string single_line_path() const;
  [[nodiscard]] bool searches() const;
  [[nodiscard]] std::vector<ListRequest> listings_for(std::span<const std::string> ids,
                                                      std::int64_t depth) const;
  [[nodiscard]] Result<void> fetch_batch(std::span<const std::string> ids, std::int64_t depth);
  [[nodiscard]] Result<void> fetch_from_list(const std::vector<std::string>& ids,
                                             std::int64_t depth);
  [[nodiscard]] Result<void> fetch_one_by_one(const std::vector<std::string>& ids);
  void store_node(const std::string& id, const json::object& node);

  const Connection& connection_;
  RelativeKind link_;
  Caveats& caveats_;
  const Work& work_;
  RelativesLookup* parents_ = nullptr;
  std::map<std::string, std::vector<json::object>> known_;
  std::map<std::string, std::string> names_;
  std::set<std::string> links_unknown_;
  std::string last_failure_;
  std::int64_t useful_depth_ = kMostGenerationsAtOnce;  // Lower while replies repeat known nodes.
  bool shows_links_ = false;
  bool search_failed_ = false;
  bool list_failed_ = false;
};

}  // namespace labport::brapi
