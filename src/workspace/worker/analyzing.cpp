// The request that runs an analysis, and the list of analyses.
#include <algorithm>
#include <array>

#include "base/reasons.h"
#include "workspace/analysis/comparison_analysis.h"
#include "workspace/analysis/context.h"
#include "workspace/analysis/marker_analysis.h"
#include "workspace/analysis/pedigree_analysis.h"
#include "workspace/analysis/request.h"
#include "workspace/analysis/survival_analysis.h"
#include "workspace/analysis/trial_analysis.h"
#include "workspace/sql/worker_channel.h"
#include "workspace/worker/handlers.h"

namespace labport::workspace {
namespace {

struct KnownAnalysis {
  std::string_view name;
  Result<json::value> (*run)(AnalysisContext& context, const json::object& spec);
};

template <class Spec>
constexpr KnownAnalysis known_analysis() {
  return {.name = Spec::kName, .run = [](AnalysisContext& context, const json::object& spec) {
            return analyze(context, from_json<Spec>(json::value(spec)))
                .transform([](const Spec::Summary& summary) { return to_json(summary); });
          }};
}

constexpr std::array kAnalyses{
    known_analysis<ComparisonSpec>(), known_analysis<PedigreeSpec>(), known_analysis<TrialSpec>(),
    known_analysis<MarkerSpec>(),     known_analysis<SurvivalSpec>(),
};

}  // namespace

Result<AnalysisReply> handle(Engine& engine, const Analyze& request) {
  const auto* analysis = std::ranges::find(kAnalyses, request.analysis, &KnownAnalysis::name);
  if (analysis == kAnalyses.end()) return fail(kInternalError, "A worker got an unknown analysis.");
  AnalysisReply reply;
  AnalysisContext context(engine, request, reply, work_reporting_to_server());
  reply.summary = TRY(analysis->run(context, request.spec)).as_object();
  reply.caveats = context.caveats().all();
  return reply;
}

}  // namespace labport::workspace
