#include "workspace/sql/inherited_caveats.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "tables/numbers_as_text.h"

namespace labport::workspace {
namespace {

// The columns of a query's result, by name in lower case.
class ResultColumns {
 public:
  explicit ResultColumns(std::span<const SqlColumn> columns) {
    for (const SqlColumn& column : columns) {
      spellings_.emplace(to_lower(column.name), column.name);
      // The columns of a repeated name are called NAME, NAME_1 or NAME_2, NAME_1_1 and so on.
      for (std::string stem = to_lower(column.name); stem.contains('_');) {
        const std::size_t mark = stem.rfind('_');
        if (!parse_integer(stem.substr(mark + 1))) break;
        stem.resize(mark);
        repeated_.insert(stem);
      }
    }
  }

  // False if the columns are not known.
  [[nodiscard]] bool lacks(const std::string& name) const {
    return !spellings_.empty() && !spellings_.contains(name) && !repeated_.contains(name);
  }

  [[nodiscard]] bool has_once(const std::string& name) const {
    return spellings_.contains(name) && !repeated_.contains(name);
  }

  [[nodiscard]] const std::string& spelling_of(const std::string& name) const {
    return spellings_.at(name);
  }

 private:
  std::map<std::string, std::string> spellings_;
  std::set<std::string> repeated_;
};

}  // namespace

Caveats inherited_caveats(std::span<const QuerySource> sources,
                          std::span<const SqlColumn> columns) {
  const ResultColumns result(columns);
  Caveats inherited;
  for (const auto& [dataframe, use, hides_catalogue] : sources) {
    if (hides_catalogue) {
      inherited.warn(fmt::format("The dataframe {} hides the catalogue of that name.",
                                 quote(dataframe->name)));
    }
    const auto has_no_effect = [&](const std::string& name) {
      return !use.reads(name) || (use.only_copies(name) && result.lacks(name));
    };
    const auto is_copied = [&](const std::string& name) {
      return use.only_copies(name) && result.has_once(name);
    };
    for (Caveat caveat : dataframe->caveats.all()) {
      if (caveat.severity == Severity::note) continue;
      std::vector<std::string> concerned = std::exchange(caveat.columns, {});
      std::ranges::transform(concerned, concerned.begin(), to_lower);
      if (std::erase_if(concerned, has_no_effect) > 0 && concerned.empty()) continue;
      if (std::ranges::all_of(concerned, is_copied)) {
        for (const std::string& name : concerned)
          caveat.columns.push_back(result.spelling_of(name));
      }
      // Which columns of the result hold text numbers is traced exactly, by text_numbers.h.
      if (tables::marks_numbers_as_text(caveat)) caveat.kind = "stays_text";
      if (sources.size() > 1 && caveat.subject.empty()) caveat.subject = dataframe->name;
      inherited.add(std::move(caveat));
    }
  }
  return inherited;
}

}  // namespace labport::workspace
