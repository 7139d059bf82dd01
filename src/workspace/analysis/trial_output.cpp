#include "workspace/analysis/trial_output.h"

#include <algorithm>
#include <boost/pfr/core_name.hpp>
#include <numeric>

#include "base/text.h"
#include "workspace/analysis/context.h"

namespace labport::workspace {
namespace {

// A table whose columns each say how to fill their cell for an Item.
template <class Item>
class ItemTable {
 public:
  using Getter = std::function<Cell(const Item&)>;

  void add(std::string name, ColumnType type, Getter getter) {
    columns_.push_back({.name = std::move(name), .type = type});
    getters_.push_back(std::move(getter));
  }
  void add_real(std::string name, Getter getter) {
    add(std::move(name), ColumnType::real, std::move(getter));
  }
  void add_count(std::string name, Getter getter) {
    add(std::move(name), ColumnType::integer, std::move(getter));
  }

  // The column has the query's name for it, unless another has that.
  void put_first(const std::string& name, Getter getter) {
    const bool taken = std::ranges::any_of(
        columns_, [&](const Column& column) { return to_lower(column.name) == to_lower(name); });
    columns_.insert(columns_.begin(), {.name = taken ? "by" : name});
    getters_.insert(getters_.begin(), std::move(getter));
  }

  Result<void> write(AnalysisContext& context, const std::string& key,
                     std::span<const Item> items) const {
    return context.write_table(key, columns_, items.size(),
                               [&](std::size_t row, std::span<Cell> cells) {
                                 for (std::size_t i = 0; i < cells.size(); ++i)
                                   cells[i] = getters_[i](items[row]);
                               });
  }

 private:
  std::vector<Column> columns_;
  std::vector<Getter> getters_;
};

// A line or a plot of a fitted trial.
struct TrialItem {
  const FittedTrial* trial = nullptr;
  std::uint32_t index = 0;
  std::uint32_t row = 0;  // Of the query.

  [[nodiscard]] const stats::LineEstimates& line() const { return trial->fit.lines[index]; }
  [[nodiscard]] const stats::PlotResidual& plot() const { return trial->fit.plots[index]; }
};

using TrialItemTable = ItemTable<TrialItem>;

TrialItemTable::Getter label_getter(const TrialColumn& column) {
  return [&column](const TrialItem& item) {
    return column.has(item.row) ? Cell(std::string_view(column.text(item.row))) : Cell();
  };
}

// Rows and columns stay whole numbers if they are, so that a map of the field has them in order.
void add_coordinate(TrialItemTable& out, std::string name, const TrialColumn& column) {
  if (!std::ranges::all_of(column.labels.names, [](const std::string& text) {
        return parse_integer(text).has_value();
      })) {
    out.add(std::move(name), ColumnType::text, label_getter(column));
    return;
  }
  out.add_count(std::move(name), [&column](const TrialItem& item) {
    return column.has(item.row) ? Cell(parse_integer(column.text(item.row)).value_or(0)) : Cell();
  });
}

}  // namespace

std::vector<std::uint32_t> ranked_lines(const FittedTrial& trial) {
  std::vector<std::uint32_t> lines(trial.fit.lines.size());
  std::ranges::iota(lines, 0U);
  std::ranges::stable_sort(lines, {}, [&](std::uint32_t line) {
    return std::pair(trial.design.set_of_line[line], -trial.fit.lines[line].blue);
  });
  return lines;
}

Result<void> write_trial_genotypes(AnalysisContext& context, const TrialTable& table,
                                   std::span<const FittedTrial> trials) {
  std::vector<TrialItem> items;
  for (const FittedTrial& trial : trials) {
    for (const std::uint32_t line : ranked_lines(trial))
      items.push_back(
          {.trial = &trial, .index = line, .row = trial.rows[trial.fit.lines[line].first_plot]});
  }
  const auto figure = [](double stats::LineEstimates::* member) {
    return [member](const TrialItem& item) { return number_cell(item.line().*member); };
  };
  const auto if_connected = [](double stats::LineEstimates::* member) {
    return [member](const TrialItem& item) {
      return item.trial->design.sets == 1 ? number_cell(item.line().*member) : Cell();
    };
  };
  TrialItemTable out;
  out.add("genotype", ColumnType::text, label_getter(table.genotype));
  out.add_count("plots", [](const TrialItem& item) { return count_cell(item.line().plots); });
  out.add_count("environments",
                [](const TrialItem& item) { return count_cell(item.line().environments); });
  out.add_real("mean", figure(&stats::LineEstimates::mean));
  out.add_real("blue", if_connected(&stats::LineEstimates::blue));
  out.add_real("blue_se", if_connected(&stats::LineEstimates::blue_se));
  out.add_real("blup", figure(&stats::LineEstimates::blup));
  out.add_real("blup_pev", figure(&stats::LineEstimates::blup_pev));
  out.add_count("connected_set", [](const TrialItem& item) {
    return count_cell(item.trial->design.set_of_line[item.index] + 1);
  });
  out.add_real("blue_within_set", figure(&stats::LineEstimates::blue));
  out.add_real("blue_within_set_se", figure(&stats::LineEstimates::blue_se));
  if (!table.genotype_id.name.empty())
    out.add("germplasmDbId", ColumnType::text, label_getter(table.genotype_id));
  if (!table.by.name.empty()) out.put_first(table.by.name, label_getter(table.by));
  return out.write(context, "genotypes", items);
}

Result<void> write_trial_residuals(AnalysisContext& context, const TrialTable& table,
                                   std::span<const FittedTrial> trials) {
  std::vector<TrialItem> items;
  for (const FittedTrial& trial : trials) {
    for (std::uint32_t plot = 0; plot < trial.rows.size(); ++plot)
      items.push_back({.trial = &trial, .index = plot, .row = trial.rows[plot]});
  }
  TrialItemTable out;
  out.add("genotype", ColumnType::text, label_getter(table.genotype));
  out.add("environment", ColumnType::text, label_getter(table.environment));
  out.add("replicate", ColumnType::text, label_getter(table.replicate));
  out.add("block", ColumnType::text, label_getter(table.block));
  add_coordinate(out, "plot_row", table.row);
  add_coordinate(out, "plot_column", table.column);
  out.add_real("value", [&](const TrialItem& item) { return number_cell(table.values[item.row]); });
  out.add_real("fitted", [&](const TrialItem& item) {
    return number_cell(table.values[item.row] - item.plot().residual);
  });
  out.add_real("residual", [](const TrialItem& item) { return number_cell(item.plot().residual); });
  out.add_real("studentized",
               [](const TrialItem& item) { return number_cell(item.plot().studentized); });
  out.add("outlier", ColumnType::boolean, [](const TrialItem& item) {
    return item.plot().studentized ? Cell(item.plot().outlier) : Cell();
  });
  if (const TrialColumn* unit = table.unit())
    out.add(unit->name, ColumnType::text, label_getter(*unit));
  if (!table.by.name.empty()) out.put_first(table.by.name, label_getter(table.by));
  return out.write(context, "residuals", items);
}

Result<void> write_trial_fits(AnalysisContext& context, std::span<const TrialGroupFit> fits) {
  ItemTable<TrialGroupFit> out;
  const auto figure = [](auto get) {
    return [get](const TrialGroupFit& fit) { return fit.figures ? get(*fit.figures) : Cell(); };
  };
  out.add("by", ColumnType::text,
          [](const TrialGroupFit& fit) { return Cell(std::string_view(fit.by)); });
  out.add("model", ColumnType::text,
          figure([](const TrialFigures& of) { return Cell(std::string_view(of.model)); }));
  out.add_real("heritability",
               figure([](const TrialFigures& of) { return number_cell(of.heritability); }));
  for (std::size_t k = 0;
       const std::string_view term : boost::pfr::names_as_array<TrialVariances>()) {
    out.add_real(fmt::format("{}_variance", term), figure([k](const TrialFigures& of) {
                   Cell cell;
                   boost::pfr::for_each_field(
                       of.variances, [&](std::optional<double> variance, std::size_t index) {
                         if (index == k) cell = number_cell(variance);
                       });
                   return cell;
                 }));
    ++k;
  }
  out.add("converged", ColumnType::boolean,
          figure([](const TrialFigures& of) { return Cell(of.converged); }));
  out.add_count("plots", figure([](const TrialFigures& of) { return Cell(of.plots); }));
  out.add_count("connected_sets",
                figure([](const TrialFigures& of) { return Cell(of.connected_sets); }));
  out.add_count("outliers", figure([](const TrialFigures& of) { return Cell(of.outliers); }));
  out.add("refused", ColumnType::text, [](const TrialGroupFit& fit) {
    return fit.refused ? Cell(std::string_view(*fit.refused)) : Cell();
  });
  return out.write(context, "fits", fits);
}

}  // namespace labport::workspace
