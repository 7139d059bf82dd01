// Keeps a model from vouching for a number by writing it into its own SQL, as in `SELECT 42`.
#pragma once

#include <map>
#include <string>

#include "chat/conversation.h"
#include "chat/numbers.h"

namespace labport::chat {

// Goes through a conversation from its start, and gives the numbers that came from the data.
//
// A result does not hold a number that its query wrote where it could become a value, nor one that
// was so written into a table that the query reads. A query that reads no table only calculates,
// as does a column such as `6 * 7`, so then the result counts only if it began with known numbers.
class DataNumbers {
 public:
  DataNumbers();

  // Those of the turn's results. Call it for each turn in order.
  [[nodiscard]] KnownNumbers of(const Turn& turn);

 private:
  [[nodiscard]] KnownNumbers of(const MadeCall& call);

  KnownNumbers known_so_far_;
  std::map<std::string, KnownNumbers> written_into_;  // By a table's name, in lower case.
};

}  // namespace labport::chat
