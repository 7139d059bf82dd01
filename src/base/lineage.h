// How a table was made: the tool calls, and what each of them read.
#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "base/file.h"
#include "base/json_reflection.h"

namespace labport {

class FileContent;

// One thing that a call read: a file at a revision, a URL at a time, or a dataframe.
struct LineageInput {
  Omittable<std::string> file;
  Omittable<std::string> revision;
  Omittable<std::string> url;
  Omittable<std::string> time;
  Omittable<std::string> dataframe;
  Unreported<std::shared_ptr<const FileContent>> content;  // Of a file. Null if it is unknown.

  // `name` is what results call the file at `path`.
  [[nodiscard]] static LineageInput of_file(std::string name, const fs::path& path,
                                            const FileStamp& stamp);
  // Read just now. `url` must hold no secret.
  [[nodiscard]] static LineageInput of_url(std::string url);
};

// What a replay must know of the table that a call made.
struct StepOutput {
  std::size_t index = 0;      // Among the call's dataframes, in the order that they were finished.
  bool was_required = false;  // As in Call::require_dataframe().
  std::string rows_digest;    // Only of rows from a server, which has no file to hash.
};

// One tool call.
struct LineageStep {
  std::string dataframe;  // The name of the table that it made.
  std::string tool;
  json::object arguments;  // With their defaults, and with secrets masked.
  std::vector<LineageInput> inputs;
  std::string version;  // Of labport.
  Unreported<StepOutput> output;
};

// A step, and the lineages of the dataframes that it read. Immutable, and shared with every table
// made from this one, so a chain of n queries costs O(n) in all.
class Lineage {
 public:
  using Ptr = std::shared_ptr<const Lineage>;

  Lineage(LineageStep step, std::vector<Ptr> parents)
      : step_(std::move(step)), parents_(std::move(parents)) {}
  Lineage(const Lineage&) = delete;
  Lineage& operator=(const Lineage&) = delete;
  Lineage(Lineage&&) = delete;
  Lineage& operator=(Lineage&&) = delete;
  ~Lineage();

  [[nodiscard]] const LineageStep& last_step() const { return step_; }
  // One for each input of the last step that is a dataframe, in their order.
  [[nodiscard]] const std::vector<Ptr>& parents() const { return parents_; }

  // The same, for a table that now has another name.
  [[nodiscard]] Ptr renamed(std::string dataframe) const;

  // Every step once, each after those whose tables it read.
  [[nodiscard]] std::vector<const LineageStep*> steps() const;
  // The lineage that ends in each of those.
  [[nodiscard]] std::vector<const Lineage*> nodes() const;

 private:
  LineageStep step_;
  std::vector<Ptr> parents_;
};

}  // namespace labport
