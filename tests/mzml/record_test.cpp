// The parser's two short cuts, each against the long way.
#include "mzml/xml/record.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "base/shape.h"
#include "mzml/arrays/format.h"
#include "mzml/generators.h"
#include "mzml/index/facts.h"
#include "support/results.h"

namespace labport::test {
namespace {

using Care = mzml::RecordParser::Care;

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

std::string spelt_out(const mzml::Record& record) {
  mzml::Notes notes;
  const mzml::SpectrumFacts facts = mzml::read_facts(record, notes);
  const auto numbers = [](auto... measures) {
    return to_text(to_json(std::vector{measures.get()...}));
  };
  std::string text = to_text(json::array{to_json(facts.ms_level), to_json(facts.polarity),
                                         to_json(facts.spectrum_type), to_json(notes.warnings()),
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
  for (const mzml::Node array : record.arrays()) {
    const auto format = mzml::ArrayFormat::of(array);
    text += fmt::format(" {} {} {} {}", std::to_underlying(format.type),
                        std::to_underlying(format.encoding), std::to_underlying(format.compression),
                        record.binary(array).value_or("none"));
  }
  return text;
}

// Nothing unless `xml` is one record that the parser accepts, and whose array text is base64.
std::optional<std::string> facts_of(std::string_view xml, Care care) {
  TextStream stream(xml);
  mzml::Scanner scanner(stream, 0, {});
  const Result<mzml::Piece> piece = scanner.next();
  if (!piece || !piece->record || piece->text != xml) return std::nullopt;
  for (const std::string_view binary : piece->binaries) {
    if (binary.find_first_not_of('A') != std::string_view::npos) return std::nullopt;
  }
  const mzml::ParamGroups groups({});
  mzml::RecordParser parser("", groups, care);
  const Result<mzml::Record> record = parser.parse(*piece);
  if (!record || record->had_stray_bytes) return std::nullopt;
  return spelt_out(*record);
}

RC_GTEST_PROP(RecordParser, AbridgingChangesNoFact, ()) {
  const std::string xml = any_spectrum(1);
  RC_ASSERT(facts_of(xml, Care::facts).value() == facts_of(xml, Care::strict).value());
  for (int i = 0; i < 20; ++i) {
    const std::string changed = damaged(xml);
    if (const auto facts = facts_of(changed, Care::strict)) {
      RC_LOG() << changed << '\n';
      RC_ASSERT(facts_of(changed, Care::facts).value_or("refused") == *facts);
    }
  }
}

RC_GTEST_PROP(RecordParser, StrictCarePassesNothingThatExpatRefuses, ()) {
  const std::string xml = any_spectrum(1);
  for (int i = 0; i < 20; ++i) {
    const std::string changed = damaged(xml);
    mzml::StrictParser expat(nullptr);
    if (expat.feed(changed, 0) && expat.finish()) continue;
    RC_LOG() << changed << '\n';
    RC_ASSERT(!facts_of(changed, Care::strict).has_value());
  }
}

}  // namespace
}  // namespace labport::test
