// The rows that an export is of, in the forms that need more than those rows: a workbook and a
// recipe, which also tell how the rows were made.
#pragma once

#include "base/data_root.h"
#include "workspace/sql/queries.h"

namespace labport::workspace {

struct ExportSource {
  std::string sql;
  DataframePtr whole;  // The dataframe, if `sql` only reads all of it. Otherwise null.

  // That of `whole`, or else one that ends in the query.
  [[nodiscard]] Lineage::Ptr lineage(const AdmittedQuery& admitted) const;
};

// `root` is as for record_steps().
[[nodiscard]] Result<ResultFile> write_workbook(Transaction& transaction,
                                                const ExportSource& source, const DataRoot* root);
[[nodiscard]] Result<ResultFile> write_recipe(Transaction& transaction, const ExportSource& source,
                                              const DataRoot* root);

}  // namespace labport::workspace
