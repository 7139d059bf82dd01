#include "mzml/xml/layout_cache.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "mzml/xml/well_formed_checks.h"

namespace labport::mzml {
namespace {

// Whether an attribute's value may differ between records of one layout. An empty value may not.
bool may_vary(pugi::xml_attribute one) {
  constexpr std::array<std::string_view, 9> kNames{
      "value",         "id",          "index",  "defaultArrayLength", "arrayLength",
      "encodedLength", "spectrumRef", "spotID", "externalSpectrumID"};
  return *one.value() != '\0' && std::ranges::contains(kNames, std::string_view(one.name()));
}

bool is_unused_param(Node element, ReadsParam reads) {
  return (tag(element) == "cvParam" || tag(element) == "userParam") && !element.first_child() &&
         !reads(element);
}

// Removes what the pass does not read, so that each record has less to search through.
void prune(Node root, ReadsParam reads) {
  std::vector<Node> unused;
  for_each_element(root, [&](Node element, std::size_t /*depth*/) {
    if (is_unused_param(element, reads)) unused.push_back(element);
    if (tag(element) == "userParam") return;
    for (const char* name : {"cvRef", "name", "unitCvRef"}) element.remove_attribute(name);
  });
  for (const Node param : unused) param.parent().remove_child(param);
}

}  // namespace

class LayoutCache::Layout {
 public:
  Layout(const ParamGroups& groups, ReadsParam reads) : parser_("", groups), reads_(reads) {}

  // False if the record cannot serve as a layout.
  bool learn(const XmlFragment& fragment, std::size_t number) {
    constexpr std::size_t kMostBytes = std::size_t{64} << 10U;
    gather_markup(fragment, markup_);
    if (markup_.size() > kMostBytes || !is_ascii(markup_)) return false;
    const Result<Record> record = parser_.parse(fragment);
    // Past a "<" in an attribute, the scanner and the parser may not see the same elements.
    if (!record || !has_plain_attributes(record->node)) return false;
    record_ = *record;
    record_.layout = number;
    find_variable_parts();
    prune(record_.node, reads_);
    return binaries_.size() == fragment.binaries.size();
  }

  std::optional<Record> read(Scanner& scanner) {
    const std::optional<Scanner::Match> match = scanner.match(fixed_parts_);
    if (!match) return std::nullopt;
    auto binary = binaries_.begin();
    for (std::size_t i = 0; i < variables_.size(); ++i) {
      const std::string_view text = match->variables[i];
      if (variables_[i].is_array_text) {
        *binary++ = text;
      } else if (!fill_in(variables_[i].attribute, text)) {
        return std::nullopt;
      }
    }
    record_.offset = scanner.offset();
    record_.length = match->length;
    record_.binaries = binaries_;
    scanner.consume(match->length);
    return record_;
  }

 private:
  struct VariablePart {
    pugi::xml_attribute attribute;  // Empty if the tree has no use for the value.
    bool is_array_text = false;
  };

  // False if `value` needs the parser.
  static bool fill_in(pugi::xml_attribute attribute, std::string_view value) {
    if (!attribute) return !has_unusual_reference(value);
    return !value.contains('&') && attribute.set_value(value);
  }

  void find_variable_parts() {
    const std::string_view markup = markup_;
    std::size_t from = 0;
    const auto cut = [&](std::size_t at, char end, VariablePart variable) {
      fixed_parts_.push_back(markup.substr(from, at - from));
      variables_.push_back(variable);
      from = markup.find(end, at);
    };
    for_each_element(record_.node, [&](Node element, std::size_t /*depth*/) {
      const bool used = !is_unused_param(element, reads_);
      for (const pugi::xml_attribute one : element.attributes()) {
        if (const auto at = parser_.offset_in_markup(one.value()); at && may_vary(one)) {
          cut(*at, markup[*at - 1], {.attribute = used ? one : pugi::xml_attribute()});
        }
      }
      if (tag(element) != "binary") return;
      if (const auto at = parser_.offset_in_markup(element.child_value())) {
        cut(*at, '<', {.is_array_text = true});
        binaries_.emplace_back();
      }
    });
    fixed_parts_.push_back(markup.substr(from));
  }

  RecordParser parser_;  // Owns the tree.
  ReadsParam reads_;
  Record record_;
  std::string markup_;
  // Parts of markup_, with a variable part between each two.
  std::vector<std::string_view> fixed_parts_;
  std::vector<VariablePart> variables_;
  std::vector<std::string_view> binaries_;
};

LayoutCache::LayoutCache(const ParamGroups& groups, ReadsParam reads)
    : groups_(groups), reads_(reads) {}

LayoutCache::~LayoutCache() = default;

void LayoutCache::learn(const XmlFragment& record) {
  // Bounds the work that is lost on a file whose records all differ.
  constexpr std::size_t kMostTries = 12;
  if (tries_ == kMostTries || !record.has_only_elements) return;
  ++tries_;
  auto layout = std::make_unique<Layout>(groups_, reads_);
  if (layout->learn(record, known_.size())) known_.insert(known_.begin(), std::move(layout));
}

std::optional<Record> LayoutCache::read(Scanner& scanner) {
  for (auto layout = known_.begin(); layout != known_.end(); ++layout) {
    if (std::optional<Record> record = (*layout)->read(scanner)) {
      std::rotate(known_.begin(), layout, layout + 1);
      return record;
    }
  }
  return std::nullopt;
}

}  // namespace labport::mzml
