// The parser's two short cuts, each against the long way.
#include "mzml/xml/record.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "base/json_reflection.h"
#include "mzml/generators.h"
#include "mzml/index/param_locations.h"
#include "mzml/index/spectrum_facts.h"
#include "mzml/xml/layout_cache.h"
#include "support/results.h"

namespace labport::test {
namespace {

using Strictness = mzml::RecordParser::Strictness;

class TextStream final : public mzml::ByteStream {
 public:
  explicit TextStream(std::string_view text) : text_(text) {}

  Result<std::size_t> read(std::span<char> out) override {
    const std::size_t count = text_.copy(out.data(), out.size(), offset_);
    offset_ += count;
    return count;
  }
  Result<void> seek(std::uint64_t offset) override {
    offset_ = offset;
    return {};
  }

 private:
  std::string_view text_;
  std::size_t offset_ = 0;
};

std::string spelt_out(const mzml::Record& record, const mzml::ParamLocations& shape) {
  mzml::FlawCounts flaws;
  const mzml::SpectrumFacts facts = mzml::read_facts(record, shape.params, flaws);
  const auto numbers = [](auto... measures) {
    return to_text(to_json(std::vector{measures.get()...}));
  };
  std::string text = fmt::format("{} {} {} ", record.id(), record.offset, record.length);
  text += to_text(json::array{to_json(facts.index), to_json(facts.default_array_length),
                              to_json(facts.ms_level), to_json(facts.polarity),
                              to_json(facts.spectrum_type),
                              to_json(flaws.caveats(mzml::FlawDetail::count_and_place).warnings()),
                              to_json(facts.total_ion_current.get())});
  for (const mzml::ScanFacts& scan : facts.scans) {
    text += numbers(scan.time_seconds, scan.injection_time_ms, scan.drift_time, scan.drift_time_ms,
                    scan.faims_voltage);
  }
  for (const mzml::PrecursorFacts& precursor : facts.precursors) {
    const auto window = precursor.window.value_or(mzml::IsolationWindow());
    text +=
        numbers(precursor.mz(), window.target_mz, window.lower_offset_mz, window.upper_offset_mz);
    text += fmt::format("{} {}", window.no_isolation, precursor.charge.value_or(-1));
  }
  for (const auto& [array, format] : shape.arrays) {
    text += fmt::format(" {} {} {} {}", std::to_underlying(format.type),
                        std::to_underlying(format.encoding), std::to_underlying(format.compression),
                        record.binary(array).value_or("none"));
    text += mzml::attribute(array, "encodedLength");
  }
  return text;
}

// Nothing unless `xml` is one record that the parser accepts. Strict care also wants base64.
std::optional<std::string> facts_of(std::string_view xml, Strictness strictness) {
  TextStream stream(xml);
  mzml::Scanner scanner(stream, 0, {});
  const Result<mzml::XmlFragment> fragment = scanner.next();
  if (!fragment || !fragment->record || fragment->text != xml) return std::nullopt;
  for (const std::string_view binary : fragment->binaries) {
    if (strictness == Strictness::well_formed &&
        binary.find_first_not_of('A') != std::string_view::npos)
      return std::nullopt;
  }
  const mzml::ParamGroups groups({});
  mzml::RecordParser parser("", groups, strictness);
  const Result<mzml::Record> record = parser.parse(*fragment);
  if (!record || record->had_invalid_utf8) return std::nullopt;
  return spelt_out(*record, mzml::ParamLocations(*record));
}

// Knows one layout, and reads record after record into its tree.
class LayoutReader {
 public:
  explicit LayoutReader(std::string_view model) {
    TextStream stream(model);
    mzml::Scanner scanner(stream, 0, {});
    layouts_.learn(scanner.next().value());
  }

  std::optional<std::string> facts_of(std::string_view xml) {
    TextStream stream(xml);
    mzml::Scanner scanner(stream, 0, {});
    const std::optional<mzml::Record> record = layouts_.read(scanner);
    if (!record || record->length != xml.size()) return std::nullopt;
    if (!shape_) shape_.emplace(*record);
    return spelt_out(*record, *shape_);
  }

 private:
  mzml::ParamGroups groups_{{}};
  mzml::LayoutCache layouts_{groups_, mzml::ParamLocations::reads};
  std::optional<mzml::ParamLocations> shape_;  // Of the first record read.
};

// Without the comments and references that a layout leaves to the parser.
std::string any_plain_spectrum() {
  std::string xml = any_spectrum(1);
  for (const std::string_view part :
       {R"(<!--<spectrum id="decoy"/>-->)", R"(<?note <spectrum id="decoy"></spectrum>?>)", "&"}) {
    for (std::size_t at = xml.find(part); at != std::string::npos; at = xml.find(part, at)) {
      xml.erase(at, part.size());
    }
  }
  return xml;
}

std::string with_other_values(std::string xml) {
  for (const std::string_view start : {"value=\"", "id=\"", "Length=\"", "<binary>"}) {
    for (std::size_t at = xml.find(start); at != std::string::npos; at = xml.find(start, at)) {
      at += start.size();
      const std::size_t length = xml.find_first_of("\"<", at) - at;
      if (length > 0) xml.replace(at, length, any_of({"", "3", " 7 ", "1234.56789e-2", "a'>"}));
    }
  }
  return xml;
}

RC_GTEST_PROP(LayoutCache, GiveTheFactsOfAFullParse, ()) {
  const std::string model = any_plain_spectrum();
  LayoutReader reader(model);
  for (int i = 0; i < 5; ++i) {
    const std::string xml = with_other_values(model);
    RC_LOG() << xml << '\n';
    RC_ASSERT(reader.facts_of(xml).value_or("no match") ==
              facts_of(xml, Strictness::correct_values).value());
  }
}

RC_GTEST_PROP(LayoutCache, TakeNoDamagedRecordThatAFullParseReadsOtherwise, ()) {
  const std::string model = *rc::gen::arbitrary<bool>() ? any_plain_spectrum() : any_spectrum(1);
  LayoutReader reader(model);
  for (int i = 0; i < 40; ++i) {
    const std::string changed = damaged(model);
    if (const auto facts = reader.facts_of(changed)) {
      RC_LOG() << changed << '\n';
      RC_ASSERT(*facts == facts_of(changed, Strictness::correct_values).value_or("refused"));
    }
  }
}

TEST(LayoutCache, LeaveAFlawInAnUnusedParameterToTheParser) {
  const auto spectrum = [](std::string_view value) {
    return fmt::format(
        R"(<spectrum id="a"><cvParam accession="MS:1000512" value="{}"/></spectrum>)", value);
  };
  LayoutReader reader(spectrum("FTMS"));
  EXPECT_TRUE(reader.facts_of(spectrum("FTMS &amp; ITMS")).has_value());
  for (const std::string_view flawed : {"a\" b", "&entity;", "a<b", "\xFF"}) {
    EXPECT_FALSE(reader.facts_of(spectrum(flawed)).has_value()) << flawed;
  }
}

RC_GTEST_PROP(RecordParser, WellFormedModePassesNothingThatExpatRefuses, ()) {
  const std::string xml = any_spectrum(1);
  for (int i = 0; i < 20; ++i) {
    const std::string changed = damaged(xml);
    mzml::ExpatParser expat(nullptr);
    if (expat.feed(changed, 0) && expat.finish()) continue;
    RC_LOG() << changed << '\n';
    RC_ASSERT(!facts_of(changed, Strictness::well_formed).has_value());
  }
}

}  // namespace
}  // namespace labport::test
