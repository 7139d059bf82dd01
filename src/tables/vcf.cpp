#include "tables/vcf.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>
#include <charconv>
#include <cmath>
#include <map>
#include <set>

#include "base/reasons.h"
#include "base/text.h"
#include "tables/line_list.h"
#include "tables/reasons.h"
#include "tables/text_file.h"

namespace labport::tables {
namespace {

enum VcfField : std::uint8_t {
  kChrom,
  kPos,
  kId,
  kRef,
  kAlt,
  kQual,
  kFilter,
  kInfo,
  kKeys,
  kSamples
};

void split_at(std::string_view text, char separator, std::vector<std::string_view>& parts) {
  parts.clear();
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    parts.push_back(text.substr(0, end));
  }
}

struct VcfCall {
  std::string_view genotype;  // Empty if no allele was called.
  std::optional<double> dosage;
  std::size_t ploidy = 0;
};

// Such as 0/1, 1|2|2 or ./1. Nothing if it is malformed, or names an allele that the record lacks.
std::optional<VcfCall> parse_genotype(std::string_view text, std::size_t alternates) {
  VcfCall call;
  std::size_t called = 0;
  double others = 0;
  // Since VCF 4.4, the first allele may have a mark of its phase too.
  std::string_view rest = text.substr(text.starts_with('|') || text.starts_with('/') ? 1 : 0);
  for (std::size_t end = 0; end != std::string_view::npos; rest.remove_prefix(end + 1)) {
    end = rest.find_first_of("/|");
    const std::string_view allele = rest.substr(0, end);
    ++call.ploidy;
    if (allele == ".") continue;
    std::size_t number = 0;
    const auto [stop, error] = std::from_chars(allele.begin(), allele.end(), number);
    if (error != std::errc() || stop != allele.end() || number > alternates) return std::nullopt;
    ++called;
    if (number > 0) ++others;
  }
  if (called > 0) call.genotype = text;
  if (called == call.ploidy) call.dosage = others;
  return call;
}

// A DS field, which has a number for each alternate allele.
std::optional<VcfCall> parse_dosage(std::string_view text) {
  VcfCall call{.dosage = 0};
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(',');
    if (text.substr(0, end) == ".") return VcfCall{};
    const std::optional<double> value = parse_finite(text.substr(0, end));
    if (!value || *value < 0) return std::nullopt;
    call.dosage = call.dosage.value_or(0) + *value;
    if (!std::isfinite(*call.dosage)) return std::nullopt;
  }
  return call;
}

class VcfReader {
 public:
  VcfReader(const SourceFile& file, RowSink& sink) : file_(file), sink_(sink) {}

  Result<void> add_text(std::string_view text) {
    constexpr std::size_t kLongestLine = std::size_t{64} << 20U;
    for (std::size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
      line_ += text.substr(0, end);
      TRY(end_line(true));
      text.remove_prefix(end + 1);
    }
    line_ += text;
    if (line_.size() <= kLongestLine) return {};
    return fail(kBadTable, "Line {} is longer than {} bytes.", line_number_ + 1, kLongestLine);
  }

  Result<Caveats> finish() {
    TRY(end_line(false));
    if (samples_.empty()) return lacks_header();
    Caveats caveats;
    for (const auto& [cause, lines] : left_out_) {
      caveats.add_missing_rows(fmt::format("Left out {} of the file: {}.", lines.shown(), cause));
    }
    const auto warn = [&](const LineList& lines, std::string_view what, std::string column) {
      if (lines.empty()) return;
      Caveat caveat{.text = fmt::format("In {} of the file, {}.", lines.shown(), what)};
      if (!column.empty()) caveat.columns = {std::move(column)};
      caveats.add(std::move(caveat));
    };
    warn(multiallelic_, "there are several alternate alleles, and `dosage` counts them all",
         "dosage");
    warn(half_missing_, "some calls lack an allele, as ./1 does, so their `dosage` is NULL",
         "dosage");
    warn(renamed_, "the marker's name repeats an earlier one, so its position is added", "marker");
    warn(filtered_, "FILTER is not PASS. Such records were loaded like the rest", "");
    warn(without_calls_, "FORMAT has neither GT nor DS, so the calls are NULL", "");
    if (ploidies_.size() > 1) {
      caveats.add({.text = fmt::format("Calls have from {} to {} alleles, so a `dosage` of {} is "
                                       "homozygous in only some of them.",
                                       *ploidies_.begin(), *ploidies_.rbegin(), *ploidies_.begin()),
                   .columns = {"dosage"}});
    }
    if (!ploidies_.empty()) caveats.note("`dosage` counts the alleles of GT that are not REF.");
    if (used_dosages_) caveats.note("In records without GT, `dosage` is DS.");
    if (has_unnamed_) caveats.note("A marker without an id is called CHROM:POS:REF:ALT.");
    if (markers_.empty()) caveats.warn("The table has no rows.");
    return caveats;
  }

 private:
  [[nodiscard]] std::unexpected<Error> lacks_header() const {
    return fail(kBadTable, "{} has no #CHROM line above its records, as a VCF file must.",
                quote(file_.name()));
  }

  Result<void> end_line(bool has_line_end) {
    ++line_number_;
    const Result<void> read = read_line(trim(line_), has_line_end);
    line_.clear();
    return read;
  }

  Result<void> read_line(std::string_view line, bool has_line_end) {
    const bool is_header = line.starts_with('#') && to_lower(line.substr(0, 6)) == "#chrom";
    if (line.empty() || (line.starts_with('#') && !is_header)) return {};
    split_at(line, '\t', fields_);
    for (std::string_view& field : fields_) field = trim(field);
    if (is_header) return read_header();
    if (samples_.empty()) return lacks_header();
    std::string_view fault = parse_record();
    if (!has_line_end && (!fault.empty() || last_call_may_be_cut())) {
      fault = "the file ends without a line end, and may be cut";
    }
    if (fault.empty()) return write_record();
    left_out_[fault].add(line_number_);
    return {};
  }

  Result<void> read_header() {
    if (fields_.size() == 1) {
      return fail(kBadTable, "The columns of line {} are not separated by tabs, as in a VCF file.",
                  line_number_);
    }
    if (fields_.size() <= kSamples) {
      return fail(kBadTable, "{} lists only sites: it has no samples, and so no calls.",
                  quote(file_.name()));
    }
    if (to_lower(fields_[kKeys]) != "format") {
      return fail(kBadTable, "The ninth column of line {} is not FORMAT.", line_number_);
    }
    const auto names = std::span(fields_).subspan(kSamples);
    // Files that were joined end to end repeat their header.
    if (!samples_.empty()) {
      if (std::ranges::equal(names, samples_)) return {};
      return fail(kBadTable, "Line {} is a second header, with other samples.", line_number_);
    }
    std::set<std::string_view> seen;
    for (const std::string_view name : names) {
      if (name.empty() || !seen.insert(name).second) {
        return fail(kBadTable, "Two samples are called {}, or one has no name.", quote(name));
      }
      samples_.emplace_back(name);
    }
    sink_.set_columns({{.name = "line"},
                       {.name = "marker"},
                       {.name = "genotype"},
                       {.name = "dosage", .type = ColumnType::real}});
    return {};
  }

  // Fills `calls_` from `fields_`. Gives what is wrong with the record, or "".
  std::string_view parse_record() {
    if (fields_.size() != kSamples + samples_.size()) {
      return "the number of columns is not the header's";
    }
    if (!parse_integer(fields_[kPos])) return "POS is not a whole number";
    alternates_ = fields_[kAlt] == "." ? 0 : std::ranges::count(fields_[kAlt], ',') + 1;
    split_at(fields_[kKeys], ':', parts_);
    has_genotypes_ = std::ranges::contains(parts_, "GT");
    key_ = std::ranges::find(parts_, has_genotypes_ ? "GT" : "DS") - parts_.begin();
    key_count_ = parts_.size();
    calls_.clear();
    for (const std::string_view sample : std::span(fields_).subspan(kSamples)) {
      split_at(sample, ':', parts_);
      if (parts_.size() > key_count_) return "a call has more fields than FORMAT";
      // A call may leave out its last fields.
      const std::string_view text = key_ < parts_.size() && !sample.empty() ? parts_[key_] : ".";
      const auto call = has_genotypes_ ? parse_genotype(text, alternates_) : parse_dosage(text);
      if (!call) return "a call is malformed, or names an allele that ALT lacks";
      calls_.push_back(*call);
    }
    return "";
  }

  // A cut can leave a call that is valid and wrong: 0 of 0/1, or 0.9 of 0.95.
  [[nodiscard]] bool last_call_may_be_cut() const {
    if (parts_.size() > key_ + 1 || key_ == key_count_) return false;
    std::size_t most_alleles = ploidies_.empty() ? 2 : *ploidies_.rbegin();
    for (const VcfCall& call : calls_) most_alleles = std::max(most_alleles, call.ploidy);
    constexpr std::size_t kLargestDigit = 9;
    return !has_genotypes_ || calls_.back().ploidy < most_alleles || alternates_ > kLargestDigit;
  }

  // Different for each record, since calls are grouped and joined by it.
  std::string name_marker() {
    const auto is_new = [&](const std::string& name) {
      return markers_.insert(std::hash<std::string>()(name)).second;
    };
    const auto site = [&] {
      return fmt::format("{}:{}:{}:{}", fields_[kChrom], fields_[kPos], fields_[kRef],
                         fields_[kAlt]);
    };
    const bool has_id = !fields_[kId].empty() && fields_[kId] != ".";
    has_unnamed_ |= !has_id;
    std::string name = has_id ? std::string(fields_[kId]) : site();
    if (is_new(name)) return name;
    renamed_.add(line_number_);
    if (has_id) name += ":" + site();
    while (!is_new(name)) name += fmt::format(":line{}", line_number_);
    return name;
  }

  Result<void> write_record() {
    const std::string marker = name_marker();
    if (alternates_ > 1) multiallelic_.add(line_number_);
    if (fields_[kFilter] != "." && fields_[kFilter] != "PASS") filtered_.add(line_number_);
    if (key_ == key_count_) without_calls_.add(line_number_);
    used_dosages_ |= !has_genotypes_ && key_ < key_count_;
    bool half_missing = false;
    for (std::size_t i = 0; i < calls_.size(); ++i) {
      const VcfCall& call = calls_[i];
      std::array<Cell, 4> row{std::string_view(samples_[i]), std::string_view(marker)};
      if (call.dosage) row[3] = *call.dosage;
      if (!call.genotype.empty()) {
        row[2] = call.genotype;
        ploidies_.insert(call.ploidy);
        half_missing |= !call.dosage;
      }
      TRY(sink_.add_row(row));
    }
    if (half_missing) half_missing_.add(line_number_);
    return {};
  }

  const SourceFile& file_;
  RowSink& sink_;
  std::vector<std::string> samples_;
  boost::unordered_flat_set<std::size_t> markers_;

  // The current record.
  std::string line_;
  std::int64_t line_number_ = 0;
  std::vector<std::string_view> fields_;
  std::vector<std::string_view> parts_;  // Of the latest call.
  std::vector<VcfCall> calls_;
  std::size_t alternates_ = 0;
  bool has_genotypes_ = false;
  std::size_t key_ = 0;  // Where FORMAT has GT, or else DS. key_count_ if it has neither.
  std::size_t key_count_ = 0;

  // For the caveats.
  std::map<std::string_view, LineList> left_out_;
  LineList multiallelic_;
  LineList half_missing_;
  LineList renamed_;
  LineList filtered_;
  LineList without_calls_;
  std::set<std::size_t> ploidies_;
  bool used_dosages_ = false;
  bool has_unnamed_ = false;
};

// bgzip packs in blocks, so a file that is cut between two is valid gzip. It lacks only the empty
// block that ends a whole one.
Result<bool> lacks_last_bgzip_block(const SourceFile& file) {
  constexpr std::size_t kEmptyBlockBytes = 28;
  const auto is_block = [](std::string_view bytes) {
    return bytes.size() == kEmptyBlockBytes && bytes.starts_with("\x1F\x8B\x08\x04") &&
           bytes.substr(12).starts_with("BC");
  };
  return is_block(TRY(file.read_text(0, kEmptyBlockBytes))) &&
         !is_block(TRY(file.read_text(file.stamp().size - kEmptyBlockBytes, kEmptyBlockBytes)));
}

}  // namespace

Result<Caveats> read_vcf(const SourceFile& file, const Options& options, RowSink& sink) {
  if (options.sheet || options.skip_rows || options.header == false || options.date_format ||
      options.decimal_mark || options.missing) {
    return fail(kInvalidArguments, "Of the options for tables, a VCF file takes only `encoding`.");
  }
  VcfReader reader(file, sink);
  TRY(read_as_text(file, options, [&](std::string_view text) { return reader.add_text(text); }));
  Caveats caveats = TRY(reader.finish());
  if (TRY(lacks_last_bgzip_block(file))) {
    caveats.add_missing_rows(
        "The file lacks the last block that bgzip writes, so it was cut short.");
  }
  return caveats;
}

}  // namespace labport::tables
