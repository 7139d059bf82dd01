// Random mzML, and random damage, for use inside a RapidCheck property.
#pragma once

#include <fmt/format.h>
#include <rapidcheck.h>

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace labport::test {

// From `low` up to but not including `high`, whatever size the property has reached.
inline std::size_t any_in(std::size_t low, std::size_t high) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high));
}

inline std::string_view any_of(std::initializer_list<std::string_view> choices) {
  return std::data(choices)[any_in(0, choices.size())];
}

template <class Make>
std::string up_to(std::size_t most, const Make& make) {
  std::string text;
  for (std::size_t count = any_in(0, most + 1); count > 0; --count) text += make();
  return text;
}

// What may stand between any two tags. Some of it looks like a record.
inline std::string any_filler() {
  return std::string(any_of({"", "", "", "\n  ", "\n  ", R"(<!--<spectrum id="decoy"/>-->)",
                             R"(<?note <spectrum id="decoy"></spectrum>?>)"}));
}

inline std::string any_param() {
  const std::string_view term =
      any_of({"1000511", "1000130", "1000129", "1000127", "1000285", "1000016", "1000927",
              "1002476", "1001581", "1000827", "1000828", "1000829", "1000744", "1000041",
              "1003159", "1000514", "1002816", "1000574", "1002312", "1000521", "1000579",
              "4000025", "1000616", "1000512", "1000042", "1000501", "1000500"});
  const std::string_view value = any_of({"", "1", "2", "-45.5", "x", "a/>b", "it's", "&amp;"});
  const std::string_view unit =
      any_of({"", R"( unitAccession="UO:0000031")", R"( unitName="millisecond")"});
  const std::string_view form =
      any_of({R"(<cvParam cvRef="MS" accession="MS:{0}" name="n" value="{1}"{2}/>)",
              R"(<cvParam cvRef="MS" accession="MS:{0}" name="n" value="{1}"{2}/>)",
              R"(<cvParam cvRef="MS" accession="MS:{0}" name="n"{2} value="{1}"/>)",
              R"(<cvParam cvRef="MS" accession="MS:{0}" name="n" value="{1}"{2}></cvParam>)",
              R"(<cvParam value="{1}" accession='MS:{0}'{2} />)"});
  return fmt::format(fmt::runtime(form), term, value, unit) + any_filler();
}

inline std::string any_spectrum(std::size_t number) {
  const auto params = [] { return up_to(3, any_param); };
  const auto scan = [&] {
    return "<scan>" + params() + "<scanWindowList><scanWindow>" + params() +
           "</scanWindow></scanWindowList></scan>";
  };
  const auto precursor = [&] {
    return "<precursor><isolationWindow>" + params() +
           "</isolationWindow><selectedIonList><selectedIon>" + params() +
           "</selectedIon></selectedIonList></precursor>";
  };
  const auto array = [&] {
    const std::string text(4 * any_in(0, 30), 'A');
    return fmt::format(R"(<binaryDataArray encodedLength="{}">{}<binary>{}</binary>{})",
                       text.size(), params(), text, "</binaryDataArray>");
  };
  std::string text = fmt::format(R"(<spectrum id="scan={}" defaultArrayLength="3">)", number);
  text += params();
  text += "<scanList>" + up_to(2, scan) + "</scanList>";
  text += "<precursorList>" + up_to(1, precursor) + "</precursorList>";
  text += "<binaryDataArrayList>" + up_to(2, array) + "</binaryDataArrayList>";
  return text + "</spectrum>";
}

// Its spectra are scan=0, scan=1 and so on.
inline std::string any_run(std::size_t spectra) {
  std::string text = "<mzML><run><spectrumList>";
  for (std::size_t i = 0; i < spectra; ++i) text += any_spectrum(i) + any_filler();
  return text + "</spectrumList></run></mzML>";
}

// Puts something that means much to XML in place of a few bytes.
inline std::string damaged(std::string text) {
  const std::string_view intruder = any_of({"",
                                            "<",
                                            ">",
                                            "\"",
                                            "'",
                                            "&",
                                            "&#0;",
                                            "&e;",
                                            "=",
                                            "/",
                                            " ",
                                            ":",
                                            "-",
                                            "1",
                                            "\x01",
                                            "]]>",
                                            "<!--",
                                            "-->",
                                            "<![CDATA[",
                                            "<?",
                                            "</spectrum>",
                                            R"( name="n")",
                                            "\xEF\xBF\xBE",
                                            std::string_view("\0", 1)});
  const std::size_t at = any_in(0, text.size());
  return text.replace(at, any_in(0, 3), intruder);
}

}  // namespace labport::test
