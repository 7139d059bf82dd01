#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "brapi/query/find_rows.h"

namespace labport::brapi {

struct StudyRecord {
  std::string name;
  std::string location;
  std::vector<std::string> seasons;  // Their ids.
  std::optional<std::int64_t> start_year;
  bool absent = false;  // The server says that there is no such study.
};

struct FoundStudies {
  std::vector<std::string> ids;
  Filters unverified;  // The filters that the studies do not show, and their units may.
};

// The names, places and years of studies, each read when first needed. What cannot be read is
// empty, with a warning in `caveats`. Use from one thread at a time.
class StudyLookup {
 public:
  // `connection` and `caveats` must outlive it.
  StudyLookup(const Connection& connection, Caveats& caveats, const Work& work)
      : connection_(connection), caveats_(caveats), work_(work.silent()) {}

  // The studies that pass `filters`, in the server's order.
  [[nodiscard]] Result<FoundStudies> find(const Filters& filters);

  [[nodiscard]] const StudyRecord& of(const std::string& id);

  // The year of the study's seasons, if they agree on one. Without any, the year of its start.
  [[nodiscard]] std::optional<std::int64_t> year_of(const std::string& id);

 private:
  [[nodiscard]] std::optional<std::int64_t> year_of_season(const std::string& id);

  const Connection& connection_;
  Caveats& caveats_;
  const Work work_;
  std::map<std::string, StudyRecord> studies_;
  std::map<std::string, std::optional<std::int64_t>> season_years_;
  bool seasons_read_ = false;
};

}  // namespace labport::brapi
