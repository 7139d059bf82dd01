#include "mzml/index/spectrum_facts.h"

#include "base/text.h"
#include "mzml/terms.h"

namespace labport::mzml {
namespace {

std::optional<Polarity> polarity_in(const FactParams& params) {
  for (const FactParam& param : params) {
    if (param.term == MsTerm::positive_scan) return Polarity::positive;
    if (param.term == MsTerm::negative_scan) return Polarity::negative;
  }
  return std::nullopt;
}

// Where a term repeats, the first that has a value counts.
class FactReader {
 public:
  FactReader(const Record& record, FlawCounts& flaws) : record_(record), flaws_(flaws) {}

  SpectrumFacts read(const SpectrumParams& params) {
    SpectrumFacts facts{.location = location_of_record(record_),
                        .polarity = polarity_in(params.own)};
    read_integer(params.index.value(), facts.index);
    read_integer(params.default_array_length.value(), facts.default_array_length);
    ScanFacts shared;
    for (const FactParam& param : params.own) {
      read_spectrum_term(param, facts);
      read_ion_source_term(param, shared);
    }
    for (const PrecursorParams& precursor : params.precursors) {
      facts.precursors.push_back(read_precursor(precursor));
    }
    for (const FactParams& scan : params.scans) {
      facts.scans.push_back(read_scan(scan, shared));
      // Early ProteoWizard put the polarity on the scan.
      if (!facts.polarity) facts.polarity = polarity_in(scan);
    }
    facts.lists_scans = !facts.scans.empty();
    if (!facts.lists_scans) facts.scans.push_back(shared);
    return facts;
  }

  IsolationWindow read_window(const FactParams& params) {
    IsolationWindow window;
    for (const FactParam& param : params) {
      const MsTerm term = param.term;
      if (term == MsTerm::isolation_target) read_value(param, window.target_mz);
      if (term == MsTerm::isolation_lower_offset) read_value(param, window.lower_offset_mz);
      if (term == MsTerm::isolation_upper_offset) read_value(param, window.upper_offset_mz);
      if (term == MsTerm::no_isolation) window.no_isolation = true;
    }
    if (window.states_bounds()) note(Flaw::bounds_as_offsets);
    return window;
  }

 private:
  void note(Flaw flaw) { flaws_.add(flaw, record_.label()); }

  void read_number(std::string_view text, OptionalDouble& to) {
    if (to || text.empty()) return;
    if (const auto number = parse_finite(text)) {
      to = OptionalDouble(*number);
    } else {
      note(Flaw::unreadable_number);
    }
  }

  void read_value(const FactParam& param, OptionalDouble& to) {
    read_number(param.value.value(), to);
  }

  // Some writers spell integers as "2.0".
  template <class Integer>
  void read_integer(std::string_view text, std::optional<Integer>& to) {
    constexpr int kExactBits = std::min(std::numeric_limits<Integer>::digits, 53);
    OptionalDouble number;
    if (!to) read_number(text, number);
    if (!number) return;
    if (*number == std::trunc(*number) && std::abs(*number) < (std::int64_t{1} << kExactBits)) {
      to = static_cast<Integer>(*number);
    } else {
      note(Flaw::unreadable_number);
    }
  }

  // A time without a unit is not converted: the vocabulary's usual unit is the one wanted.
  void read_time(const FactParam& param, double (TimeUnit::*convert)(double) const,
                 OptionalDouble& to) {
    if (to) return;
    read_value(param, to);
    if (!to) return;
    if (param.term == MsTerm::scan_start_time && *to == -1) {
      to = {};
      note(Flaw::time_of_minus_one);
    } else if (param.time_unit) {
      to = OptionalDouble(std::invoke(convert, *param.time_unit, *to));
    } else if (param.states_unit) {
      to = {};
      note(Flaw::unknown_time_unit);
    } else if (convert == &TimeUnit::to_seconds) {
      note(Flaw::time_without_unit);
    }
  }

  void read_spectrum_term(const FactParam& param, SpectrumFacts& facts) {
    const MsTerm term = param.term;
    switch (term) {
      case MsTerm::ms_level:
        return read_integer(param.value.value(), facts.ms_level);
      case MsTerm::total_ion_current:
        return read_value(param, facts.total_ion_current);
      case MsTerm::base_peak_mz:
        return read_value(param, facts.base_peak_mz);
      case MsTerm::base_peak_intensity:
        return read_value(param, facts.base_peak_intensity);
      case MsTerm::centroid_spectrum:
      case MsTerm::profile_spectrum:
        facts.spectrum_type = facts.spectrum_type.value_or(
            term == MsTerm::centroid_spectrum ? SpectrumType::centroid : SpectrumType::profile);
        return;
      default:
        return;
    }
  }

  // Reads mobility and FAIMS terms, which writers put on either the scan or the spectrum.
  void read_ion_source_term(const FactParam& param, ScanFacts& scan) {
    const MsTerm term = param.term;
    if (term == MsTerm::faims_voltage) read_value(param, scan.faims_voltage);
    if (term == MsTerm::inverse_reduced_mobility) read_value(param, scan.inverse_reduced_mobility);
    if (term == MsTerm::drift_time && !scan.drift_time) {
      read_value(param, scan.drift_time);
      if (scan.drift_time) read_time(param, &TimeUnit::to_milliseconds, scan.drift_time_ms);
    }
  }

  ScanFacts read_scan(const FactParams& params, const ScanFacts& shared) {
    ScanFacts scan;
    for (const FactParam& param : params) {
      const MsTerm term = param.term;
      if (term == MsTerm::scan_start_time)
        read_time(param, &TimeUnit::to_seconds, scan.time_seconds);
      if (term == MsTerm::ion_injection_time) {
        read_time(param, &TimeUnit::to_milliseconds, scan.injection_time_ms);
      }
      read_ion_source_term(param, scan);
    }
    for (const auto member : {&ScanFacts::faims_voltage, &ScanFacts::inverse_reduced_mobility,
                              &ScanFacts::drift_time, &ScanFacts::drift_time_ms}) {
      if (!(scan.*member)) scan.*member = shared.*member;
    }
    return scan;
  }

  PrecursorFacts read_precursor(const PrecursorParams& params) {
    PrecursorFacts precursor;
    if (params.window) precursor.window = read_window(*params.window);
    for (const FactParams& ion : params.selected_ions) {
      OptionalDouble& mz = precursor.selected_mz.emplace_back();
      for (const FactParam& param : ion) {
        const MsTerm term = param.term;
        if (term == MsTerm::selected_ion_mz || term == MsTerm::mz) read_value(param, mz);
        if (term == MsTerm::charge_state && precursor.selected_mz.size() == 1) {
          read_integer(param.value.value(), precursor.charge);
        }
      }
    }
    return precursor;
  }

  const Record& record_;
  FlawCounts& flaws_;
};

}  // namespace

bool IsolationWindow::states_bounds() const {
  return target_mz && lower_offset_mz && upper_offset_mz && *lower_offset_mz > 0 &&
         *lower_offset_mz <= *target_mz && *target_mz <= *upper_offset_mz;
}

std::optional<MzRange> IsolationWindow::range() const {
  for (const OptionalDouble part : {target_mz, lower_offset_mz, upper_offset_mz}) {
    if (!part || *part < 0 || no_isolation) return std::nullopt;
  }
  const MzRange range =
      states_bounds()
          ? MzRange{.lower = *lower_offset_mz, .upper = *upper_offset_mz}
          : MzRange{.lower = *target_mz - *lower_offset_mz, .upper = *target_mz + *upper_offset_mz};
  return range.lower < range.upper ? std::optional(range) : std::nullopt;
}

std::size_t SpectrumFacts::memory_bytes() const {
  return sizeof(*this) + location.id.size() + ((scans.capacity() - 1) * sizeof(ScanFacts)) +
         (precursors.capacity() * sizeof(PrecursorFacts));
}

RecordLocation location_of_record(const Record& record) {
  return {.id = std::string(record.id()), .offset = record.offset, .length = record.length};
}

IsolationWindow read_isolation_window(const Record& record, Node window) {
  FlawCounts ignored;
  return FactReader(record, ignored).read_window(fact_params_of(window));
}

SpectrumFacts read_facts(const Record& spectrum, FlawCounts& flaws) {
  return read_facts(spectrum, SpectrumParams::of(spectrum.node), flaws);
}

SpectrumFacts read_facts(const Record& spectrum, const SpectrumParams& params, FlawCounts& flaws) {
  return FactReader(spectrum, flaws).read(params);
}

}  // namespace labport::mzml
