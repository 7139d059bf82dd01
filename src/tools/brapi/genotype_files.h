// The VCF file, or the pair of PLINK files, of one export.
#pragma once

#include <string>
#include <vector>

#include "base/atomic_file.h"
#include "brapi/genotypes/formats.h"
#include "workspace/transaction.h"

namespace labport::tools::breeding {

struct GenotypeFile {
  std::string path;
  std::string filename;
  std::int64_t sizeBytes = 0;
};

// The files appear together and whole at publish(), or not at all, and never replace another.
class GenotypeFiles {
 public:
  // A file for each of `endings`, such as ".ped". `filename` may have one of them, or no ending.
  // Fails at once if there is no export directory, or if a name is not allowed or is in use.
  [[nodiscard]] static Result<GenotypeFiles> create(const workspace::Transaction& transaction,
                                                    const std::string& filename,
                                                    const std::vector<std::string>& endings);

  // Writes to the file of endings[index], until `work` is cancelled. It must not outlive either.
  [[nodiscard]] brapi::WriteText writer(std::size_t index, const Work& work);

  [[nodiscard]] Result<std::vector<GenotypeFile>> publish() &&;

 private:
  struct Draft {
    fs::path path;
    AtomicFile file;
    std::string unwritten;
  };

  std::vector<Draft> drafts_;
};

}  // namespace labport::tools::breeding
