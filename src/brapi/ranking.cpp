#include "brapi/ranking.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "brapi/fields.h"

namespace labport::brapi {
namespace {

constexpr std::size_t kMostCandidates = 10;

struct Clue {
  std::string_view paths;
  bool whole;
  int score;
  std::string_view source;
};

constexpr auto kClues = std::to_array<Clue>({
    {.paths = "observationVariablePUI", .whole = true, .score = 100, .source = "puiMatch"},
    {.paths = "observationVariableName", .whole = true, .score = 90, .source = "nameMatch"},
    {.paths = "observationVariableName", .whole = false, .score = 60, .source = "nameMatch"},
    {.paths = "synonyms", .whole = false, .score = 50, .source = "synonymMatch"},
    {.paths = "trait.synonyms", .whole = false, .score = 40, .source = "synonymMatch"},
    {.paths = "trait.traitName", .whole = false, .score = 35, .source = "nameMatch"},
    {.paths = "trait.traitClass", .whole = true, .score = 30, .source = "traitClassMatch"},
    {.paths = "trait.traitDescription trait.description",
     .whole = false,
     .score = 20,
     .source = "nameMatch"},
});

}  // namespace

Ranking::Ranking(std::string_view text) : text_(to_lower(trim(text))) {}

void Ranking::add(const json::object& variable) {
  if (text_.empty()) return;
  const auto* clue = std::ranges::find_if(kClues, [&](const Clue& one) {
    return std::ranges::any_of(texts_at(variable, one.paths), [&](const std::string& given) {
      const std::string text = to_lower(given);
      return one.whole ? text == text_ || text.substr(0, text.rfind('|')) == text_
                       : text.contains(text_);
    });
  });
  if (clue == kClues.end()) return;
  const auto first = [&](std::string_view paths) -> Omittable<std::string> {
    std::vector<std::string> texts = texts_at(variable, paths);
    if (texts.empty()) return {};
    return std::move(texts.front());
  };
  best_.insert(std::ranges::upper_bound(best_, clue->score, std::greater(), &Candidate::score),
               {.observationVariableDbId = first("observationVariableDbId"),
                .termId = first("observationVariablePUI"),
                .name = first("observationVariableName"),
                .description = first("trait.traitDescription trait.description"),
                .synonyms = unless_empty(texts_at(variable, "synonyms")),
                .ontologyDbId = first("ontologyDbId ontologyReference.ontologyDbId"),
                .source = std::string(clue->source),
                .score = clue->score});
  if (best_.size() > kMostCandidates) best_.pop_back();
}

}  // namespace labport::brapi
