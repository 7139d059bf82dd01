#pragma once

#include <memory>

#include "app/sample/trial_server.h"
#include "app/settings/settings.h"
#include "base/temp_directory.h"

namespace labport::app {

// The synthetic projects of this folder as sources, which last as long as this does.
class SampleData {
 public:
  [[nodiscard]] static Result<SampleData> create();

  // Its runs become the data root, its catalogue `samples`, and its server the alias `demo`. The
  // catalogue `patients` and the alias `default` are added unless the operator has their own.
  [[nodiscard]] Result<void> add_to(Settings& settings) const;

 private:
  SampleData(TempDirectory directory, std::unique_ptr<sample::TrialServer> server)
      : directory_(std::move(directory)), server_(std::move(server)) {}

  TempDirectory directory_;
  std::unique_ptr<sample::TrialServer> server_;
};

}  // namespace labport::app
