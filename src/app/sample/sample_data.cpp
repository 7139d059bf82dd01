#include "app/sample/sample_data.h"

#include "app/sample/synthetic_patients.h"
#include "app/sample/synthetic_trial.h"
#include "brapi/connection/aliases.h"

namespace labport::app {
namespace {

constexpr std::string_view kCatalogueFile = "synthetic_samples.jsonl";
constexpr std::string_view kPatientsFile = "synthetic_patients.jsonl";

}  // namespace

Result<SampleData> SampleData::create() {
  TempDirectory directory = TRY(TempDirectory::create());
  TRY(sample::write_runs(directory.path()));
  TRY(sample::write_catalogue(directory.path() / kCatalogueFile));
  TRY(sample::write_patients(directory.path() / kPatientsFile));
  return SampleData(std::move(directory), TRY(sample::TrialServer::start()));
}

Result<void> SampleData::add_to(Settings& settings) const {
  settings.data_directory = directory_.path();
  const catalogue::LocalSource samples{.path = directory_.path() / kCatalogueFile,
                                       .max_bytes = settings.catalogues.max_local_bytes};
  brapi::Settings& brapi = settings.brapi ? *settings.brapi : settings.brapi.emplace();
  if (!settings.catalogues.sources.named.emplace("samples", samples).second ||
      !brapi.operator_urls.emplace("demo", TRY(brapi::parse_base_url(server_->base_url())))
           .second) {
    return fail(
        kInvalidSetting,
        "--demo has the catalogue \"samples\" and the alias \"demo\". Give yours another id.");
  }
  catalogue::LocalSource patients = samples;
  patients.path = directory_.path() / kPatientsFile;
  settings.catalogues.sources.named.emplace("patients", std::move(patients));
  if (!is_configured(brapi, "default"))
    brapi.operator_urls.emplace("default", brapi.operator_urls.at("demo"));
  brapi.client.no_proxy += brapi.client.no_proxy == "*" ? "" : ",127.0.0.1";
  return {};
}

}  // namespace labport::app
