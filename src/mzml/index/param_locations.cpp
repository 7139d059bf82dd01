#include "mzml/index/param_locations.h"

namespace labport::mzml {

FactParams fact_params_of(Node parent) {
  FactParams params;
  for (const Node node : parent.children()) {
    const MsTerm term = term_of(node);
    if (!is_indexed_term(term)) continue;
    FactParam param{.term = term, .value = node.attribute("value")};
    if (term == MsTerm::scan_start_time || term == MsTerm::ion_injection_time ||
        term == MsTerm::drift_time) {
      param.time_unit = TimeUnit::of(node);
      param.states_unit = param.time_unit || TimeUnit::is_stated(node);
    }
    params.push_back(param);
  }
  return params;
}

namespace {

PrecursorParams precursor_params_of(Node precursor) {
  PrecursorParams params;
  if (const Node window = precursor.child("isolationWindow")) {
    params.window = fact_params_of(window);
  }
  for (const Node ion : precursor.child("selectedIonList").children("selectedIon")) {
    params.selected_ions.push_back(fact_params_of(ion));
  }
  return params;
}

}  // namespace

SpectrumParams SpectrumParams::of(Node spectrum) {
  SpectrumParams params{.index = spectrum.attribute("index"),
                        .default_array_length = spectrum.attribute("defaultArrayLength"),
                        .own = fact_params_of(spectrum)};
  for (const Node scan : spectrum.child("scanList").children("scan")) {
    params.scans.push_back(fact_params_of(scan));
  }
  for (const Node list : spectrum.children("precursorList")) {
    for (const Node precursor : list.children("precursor")) {
      params.precursors.push_back(precursor_params_of(precursor));
    }
  }
  return params;
}

bool ParamLocations::reads(Node param) {
  const MsTerm term = term_of(param);
  return is_indexed_term(term) || ArrayFormat::is_format_term(term);
}

ParamLocations::ParamLocations(const Record& record) : params(SpectrumParams::of(record.node)) {
  for (const Node array : record.arrays()) {
    arrays.push_back({.node = array, .format = ArrayFormat::of(array)});
  }
}

}  // namespace labport::mzml
