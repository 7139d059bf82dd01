// The rows of one upload, and what is learnt of each as it is reviewed, sent and read back.
#pragma once

#include <boost/describe/enum.hpp>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "brapi/uploads/writable_observation.h"

namespace labport::brapi {

// What the review decides. A `repeated` row says the same as another row of the upload.
BOOST_DEFINE_FIXED_ENUM_CLASS(RowAction, std::uint8_t, add, change, already_stored, repeated,
                              no_value, invalid)

// What became of a row that was to be sent. `altered` is on the server, but not as it was sent.
BOOST_DEFINE_FIXED_ENUM_CLASS(RowOutcome, std::uint8_t, not_sent, stored, altered, not_stored,
                              unknown)

struct RowNote {
  enum class Level : std::uint8_t { error, warning, remark };  // The most urgent first.

  Level level = Level::warning;
  std::string text;
  std::string observation_id;  // The stored observation that it names, if any.
};

// With an id it changes that observation, and without one it adds an observation. The review fills
// in the ids of names, and leaves each field as it is to be sent.
struct UploadRow : WritableObservation {
  std::string unit_name;
  std::string variable_name;
  std::string study_id;
  bool scored = true;  // False for a query's NULL, which is never sent.

  RowAction action = RowAction::add;
  std::optional<WritableObservation> before;  // What a change replaces, or what is stored already.
  bool may_be_skipped = false;  // The server's dialect may acknowledge it and not store it.
  bool variable_is_unknown = false;
  std::vector<RowNote> notes;

  std::optional<RowOutcome> outcome;
  std::string stored_id;  // As read back.

  [[nodiscard]] bool is_to_be_sent() const {
    return action == RowAction::add || action == RowAction::change;
  }

  void warn(std::string text, std::string observation_id = {}) {
    notes.emplace_back(RowNote::Level::warning, std::move(text), std::move(observation_id));
  }
  void refuse(std::string text, std::string observation_id = {}) {
    notes.emplace_back(RowNote::Level::error, std::move(text), std::move(observation_id));
    action = RowAction::invalid;
  }
};

struct Upload {
  std::string study;
  std::vector<UploadRow> rows;
  // A variable id that the server does not list does not make its row invalid, as the
  // contract has it. The upload is still refused.
  bool allows_unknown_variables = false;

  [[nodiscard]] std::int64_t count(RowAction action) const;
  [[nodiscard]] std::int64_t count(RowOutcome outcome) const;

  // The indexes of the rows that pass, from 0, as in "0-249, 300". Cut short past `max_bytes`.
  [[nodiscard]] std::string indexes_of(const std::function<bool(const UploadRow&)>& passes,
                                       std::size_t max_bytes) const;
};

}  // namespace labport::brapi
