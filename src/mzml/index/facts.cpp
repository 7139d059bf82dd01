#include "mzml/index/facts.h"

#include "base/text.h"
#include "mzml/terms.h"

namespace labport::mzml {
namespace {

// Where a term repeats, the first that has a value counts.
class FactReader {
 public:
  FactReader(const Record& record, Notes& notes) : record_(record), notes_(notes) {}

  SpectrumFacts read() {
    SpectrumFacts facts{.place = place_of(record_)};
    read_integer(attribute(record_.node, "index"), facts.index);
    read_integer(attribute(record_.node, "defaultArrayLength"), facts.default_array_length);
    ScanFacts shared;
    for (const Node child : record_.node.children()) {
      if (const Ms term = term_of(child); term != Ms::none) {
        read_spectrum_term(term, child, facts);
        read_ion_source_term(term, child, shared);
      } else if (tag(child) == "precursorList") {
        for (const Node precursor : child.children("precursor")) {
          facts.precursors.push_back(read_precursor(precursor));
        }
      }
    }
    for (const Node scan : record_.node.child("scanList").children("scan")) {
      facts.scans.push_back(read_scan(scan, shared));
    }
    facts.lists_scans = !facts.scans.empty();
    if (!facts.lists_scans) facts.scans.push_back(shared);
    return facts;
  }

 private:
  void note(Flaw flaw) { notes_.add(flaw, record_.label()); }

  void read_number(std::string_view text, Measure& to) {
    if (to || text.empty()) return;
    if (const auto number = parse_finite(text)) {
      to = Measure(*number);
    } else {
      note(Flaw::unreadable_number);
    }
  }

  void read_value(Node param, Measure& to) { read_number(attribute(param, "value"), to); }

  // Some writers spell integers as "2.0".
  template <class Integer>
  void read_integer(std::string_view text, std::optional<Integer>& to) {
    constexpr int kExactBits = std::min(std::numeric_limits<Integer>::digits, 53);
    Measure number;
    if (!to) read_number(text, number);
    if (!number) return;
    if (*number == std::trunc(*number) && std::abs(*number) < (std::int64_t{1} << kExactBits)) {
      to = static_cast<Integer>(*number);
    } else {
      note(Flaw::unreadable_number);
    }
  }

  // A time without a unit is left as it is: the vocabulary's usual unit is the one wanted.
  void read_time(Node param, double (TimeUnit::*convert)(double) const, Measure& to) {
    if (to) return;
    read_value(param, to);
    if (!to) return;
    if (const auto unit = TimeUnit::of(param)) {
      to = Measure(std::invoke(convert, *unit, *to));
    } else if (TimeUnit::is_stated(param)) {
      to = {};
      note(Flaw::unknown_time_unit);
    } else if (convert == &TimeUnit::to_seconds) {
      note(Flaw::time_without_unit);
    }
  }

  void read_spectrum_term(Ms term, Node param, SpectrumFacts& facts) {
    switch (term) {
      case Ms::ms_level:
        return read_integer(attribute(param, "value"), facts.ms_level);
      case Ms::total_ion_current:
        return read_value(param, facts.total_ion_current);
      case Ms::base_peak_mz:
        return read_value(param, facts.base_peak_mz);
      case Ms::base_peak_intensity:
        return read_value(param, facts.base_peak_intensity);
      case Ms::centroid_spectrum:
      case Ms::profile_spectrum:
        facts.spectrum_type = facts.spectrum_type.value_or(
            term == Ms::centroid_spectrum ? SpectrumType::centroid : SpectrumType::profile);
        return;
      case Ms::positive_scan:
      case Ms::negative_scan:
        facts.polarity = facts.polarity.value_or(term == Ms::positive_scan ? Polarity::positive
                                                                           : Polarity::negative);
        return;
      default:
        return;
    }
  }

  // Writers put these on the scan or on the spectrum.
  void read_ion_source_term(Ms term, Node param, ScanFacts& scan) {
    if (term == Ms::faims_voltage) read_value(param, scan.faims_voltage);
    if (term == Ms::inverse_reduced_mobility) read_value(param, scan.inverse_reduced_mobility);
    if (term == Ms::drift_time && !scan.drift_time) {
      read_value(param, scan.drift_time);
      if (scan.drift_time) read_time(param, &TimeUnit::to_milliseconds, scan.drift_time_ms);
    }
  }

  ScanFacts read_scan(Node node, const ScanFacts& shared) {
    ScanFacts scan;
    for (const Node param : node.children()) {
      const Ms term = term_of(param);
      if (term == Ms::scan_start_time) read_time(param, &TimeUnit::to_seconds, scan.time_seconds);
      if (term == Ms::ion_injection_time) {
        read_time(param, &TimeUnit::to_milliseconds, scan.injection_time_ms);
      }
      read_ion_source_term(term, param, scan);
    }
    for (const auto member : {&ScanFacts::faims_voltage, &ScanFacts::inverse_reduced_mobility,
                              &ScanFacts::drift_time, &ScanFacts::drift_time_ms}) {
      if (!(scan.*member)) scan.*member = shared.*member;
    }
    return scan;
  }

  IsolationWindow read_window(Node node) {
    IsolationWindow window;
    for (const Node param : node.children()) {
      const Ms term = term_of(param);
      if (term == Ms::isolation_target) read_value(param, window.target_mz);
      if (term == Ms::isolation_lower_offset) read_value(param, window.lower_offset_mz);
      if (term == Ms::isolation_upper_offset) read_value(param, window.upper_offset_mz);
      if (term == Ms::no_isolation) window.no_isolation = true;
    }
    return window;
  }

  PrecursorFacts read_precursor(Node node) {
    PrecursorFacts precursor;
    if (const Node window = node.child("isolationWindow")) precursor.window = read_window(window);
    for (const Node ion : node.child("selectedIonList").children("selectedIon")) {
      Measure& mz = precursor.selected_mz.emplace_back();
      for (const Node param : ion.children()) {
        const Ms term = term_of(param);
        if (term == Ms::selected_ion_mz || term == Ms::mz) read_value(param, mz);
        if (term == Ms::charge_state && precursor.selected_mz.size() == 1) {
          read_integer(attribute(param, "value"), precursor.charge);
        }
      }
    }
    return precursor;
  }

  const Record& record_;
  Notes& notes_;
};

}  // namespace

std::optional<MzRange> IsolationWindow::range() const {
  for (const Measure part : {target_mz, lower_offset_mz, upper_offset_mz}) {
    if (!part || *part < 0 || no_isolation) return std::nullopt;
  }
  return MzRange{.lower = *target_mz - *lower_offset_mz, .upper = *target_mz + *upper_offset_mz};
}

std::size_t SpectrumFacts::memory_bytes() const {
  return sizeof(*this) + place.id.size() + ((scans.capacity() - 1) * sizeof(ScanFacts)) +
         (precursors.capacity() * sizeof(PrecursorFacts));
}

RecordPlace place_of(const Record& record) {
  return {.id = std::string(record.id()), .offset = record.offset, .length = record.length};
}

SpectrumFacts read_facts(const Record& spectrum, Notes& notes) {
  return FactReader(spectrum, notes).read();
}

}  // namespace labport::mzml
