#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"

namespace labport::brapi {

// Recognises a row that has come before, by its id. It keeps the ids and a digest of each row.
class SeenRows {
 public:
  // `id_keys` is as in EntitySpec::id, and must outlive this. If `remembered` is not 0, a row is
  // forgotten after between one and two times that many others.
  explicit SeenRows(std::string_view id_keys, std::size_t remembered = 0);

  struct Occurrence {
    bool has_id = false;
    bool repeated = false;
    bool differs = false;   // Its content is not that of the first row with its id.
    std::int64_t page = 0;  // The page of the first row with its id.
  };

  Occurrence add(const json::value& row, std::int64_t page);

  // Empty if the row has none.
  [[nodiscard]] std::string id_of(const json::value& row) const;

 private:
  struct FirstOccurrence {
    std::uint32_t digest;
    std::uint32_t page;
  };

  std::vector<std::string_view> keys_;
  std::size_t remembered_;
  boost::unordered_flat_map<std::string, FirstOccurrence> rows_;
  boost::unordered_flat_map<std::string, FirstOccurrence> older_rows_;  // The next to be forgotten.
};

}  // namespace labport::brapi
