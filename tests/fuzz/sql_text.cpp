// Any text as SQL, for the code that reads it before DuckDB does: its tokens are in order and
// within their groups, and the rewrites of PIVOT and UNPIVOT end.
#include "fuzz/target.h"
#include "workspace/sql/pivot_text.h"
#include "workspace/sql/sql_tokens.h"

namespace labport::fuzz {
namespace {

void check_tokens(std::span<const workspace::SqlToken> tokens, std::size_t begin, std::size_t end) {
  for (const workspace::SqlToken& token : tokens) {
    require(begin <= token.begin && token.begin < token.end && token.end <= end,
            "a token follows the one before, within its group");
    check_tokens(token.inside, token.begin + 1, token.end);
    begin = token.end;
  }
}

}  // namespace

void try_input(std::string_view input) {
  const std::string sql = as_utf8(input);
  check_tokens(workspace::tokenize_sql(sql), 0, sql.size());
  std::ignore = accepted(workspace::list_pivot_values(
      sql, [](const std::string& /*query*/) { return std::vector<std::string>{"a", "it's"}; }));
  const workspace::UnpivotOutline outline = workspace::without_unpivot_lists(sql, "marker");
  require(!outline.lists.empty() || outline.sql == sql, "only lists are replaced");
  for (const std::string& list : outline.lists) require(sql.contains(list), "a list is as written");
}

}  // namespace labport::fuzz
