#include "tools/mzml/common.h"

#include "base/reasons.h"
#include "base/text.h"
#include "mzml/reasons.h"

namespace labport::tools {

Arg<std::string> file_arg() { return Arg<std::string>("A path from list_files."); }

RevisionArg revision_arg() { return RevisionArg("An earlier result's: fail if changed."); }

Arg<std::int64_t> start_arg() { return {"0, or a next_index.", 0, {.min = 0}}; }

Arg<std::int64_t> limit_arg(std::int64_t usual, std::int64_t most) {
  return {"Most items.", usual, {.min = 1, .max = most}};
}

Arg<mzml::RecordKind> kind_arg() { return {"The kind of record.", mzml::RecordKind::spectrum}; }

PositionArg position_arg() { return PositionArg("Needed only where ids repeat.", {.min = 0}); }

Result<mzml::Bounds> bounds_of(const BoundArg& min, const BoundArg& max, std::string_view names) {
  if (*min && *max && **min > **max) {
    return fail(kInvalidArguments, "{} are reversed: {} is above {}.", names, **min, **max);
  }
  return mzml::Bounds{.min = *min, .max = *max};
}

std::string_view expected_revision(const RevisionArg& revision) {
  // No revision is spelt "null", but some hosts send that for an argument left out.
  return *revision && *revision != "null" ? std::string_view(**revision) : "";
}

Result<SourceFile> open_run(const MzmlTools& tools, const Arg<std::string>& file,
                            const RevisionArg& revision) {
  return tools.repository.open(*file, expected_revision(revision));
}

Result<mzml::FoundRecord> find_record(MzmlTools& tools, const SourceFile& file,
                                      mzml::RecordKind kind, const std::optional<std::string>& id,
                                      const PositionArg& position, const Work& work) {
  if (!*position) {
    if (!id) return fail(kInvalidArguments, "Pass {}_id or position.", tag_of(kind));
    return tools.repository.find(file, kind, *id, work);
  }
  const auto index = TRY(tools.repository.index(file, work));
  const auto at = static_cast<std::size_t>(**position);
  if (at >= index->count(kind)) {
    return fail(mzml::kRecordNotFound, "Position {} holds no {}: the file has {}, counted from 0.",
                at, tag_of(kind), index->count(kind));
  }
  if (id && index->location(kind, at).id != *id) {
    return fail(mzml::kRecordNotFound, "Position {} holds no {} with the id {}.", at, tag_of(kind),
                quote(*id));
  }
  return tools.repository.read_at(file, *index, kind, at);
}

}  // namespace labport::tools
