#include "stats/hazards.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <span>

#include "stats/distributions.h"

namespace labport::stats {
namespace {

// Walks forward through the times, and sums weight(t) * at_risk(t) * at_risk(t)' on the way.
//
// Adding that product at each time would cost k² for k groups. But a subject is at risk at every
// time up to their exit, so their share of it is the running sum of weight * at_risk at that exit.
class RiskSets {
 public:
  explicit RiskSets(const EventTable& table)
      : rest_(table.exits),
        at_risk_(std::ssize(table.groups)),
        running_(Eigen::VectorXd::Zero(at_risk_.size())),
        products_(Eigen::MatrixXd::Zero(at_risk_.size(), at_risk_.size())) {
    std::ranges::transform(table.groups, at_risk_.data(), [](const GroupFollowUp& group) {
      return static_cast<double>(group.subjects);
    });
  }

  // Moves to the next time that has an event, or gives false if there is none.
  bool next() {
    for (events_ = 0; events_ == 0;) {
      for (const Exits& exits : now_) {
        const double leaving = exits.events + exits.censored;
        products_.col(exits.group) += leaving * running_;
        at_risk_[exits.group] -= leaving;
      }
      std::size_t count = 0;
      for (; count < rest_.size() && rest_[count].time == rest_.front().time; ++count) {
        events_ += rest_[count].events;
      }
      now_ = rest_.first(count);
      rest_ = rest_.subspan(count);
      if (count == 0) return false;
    }
    return true;
  }

  [[nodiscard]] std::span<const Exits> exits() const { return now_; }
  [[nodiscard]] std::uint32_t events() const { return events_; }
  [[nodiscard]] const Eigen::VectorXd& at_risk() const { return at_risk_; }

  void add_product(double weight) { running_ += weight * at_risk_; }

  // Whole once next() has given false.
  [[nodiscard]] const Eigen::MatrixXd& products() const { return products_; }

 private:
  std::span<const Exits> now_;
  std::span<const Exits> rest_;
  std::uint32_t events_ = 0;
  Eigen::VectorXd at_risk_;
  Eigen::VectorXd running_;
  Eigen::MatrixXd products_;
};

// The covariance of the groups' event counts, but for the first group's, from the products between
// different groups. The counts have a fixed total, so each row of the whole matrix sums to 0, and
// that gives the diagonal without cancellation.
Eigen::MatrixXd count_covariance(Eigen::MatrixXd products) {
  products.diagonal().setZero();
  const Eigen::VectorXd variances = products.colwise().sum();
  products.diagonal() = -variances;
  return -products.bottomRightCorner(products.rows() - 1, products.cols() - 1);
}

// The table of these groups alone, numbered in this order.
EventTable only_groups(const EventTable& table, std::span<const std::uint32_t> kept) {
  EventTable part;
  std::vector<std::optional<std::uint32_t>> numbers(table.groups.size());
  for (const std::uint32_t group : kept) {
    numbers[group] = static_cast<std::uint32_t>(part.groups.size());
    part.groups.push_back(table.groups[group]);
  }
  for (Exits exits : table.exits) {
    if (const std::optional<std::uint32_t> number = numbers[exits.group]) {
      exits.group = *number;
      part.exits.push_back(exits);
    }
  }
  return part;
}

// The reference, and then the groups whose ratio to it is finite.
//
// Two groups bound each other's hazard when each has an event while the other is at risk, that is,
// when their spans from first event to last exit overlap. Such bounds chain.
std::vector<std::uint32_t> groups_linked_to(const EventTable& table, std::uint32_t reference) {
  const auto overlap = [](const GroupFollowUp& one, const GroupFollowUp& other) {
    return one.first_event && other.first_event && *one.first_event <= other.last_time &&
           *other.first_event <= one.last_time;
  };
  std::vector<std::uint32_t> linked{reference};
  std::vector<bool> is_linked(table.groups.size());
  is_linked[reference] = true;
  for (std::size_t i = 0; i < linked.size(); ++i) {
    for (std::uint32_t group = 0; group < table.groups.size(); ++group) {
      if (is_linked[group] || !overlap(table.groups[linked[i]], table.groups[group])) continue;
      is_linked[group] = true;
      linked.push_back(group);
    }
  }
  return linked;
}

// The log partial likelihood and its derivatives. The first group's coefficient is fixed at 0.
struct PartialLikelihood {
  double value = 0;
  Eigen::VectorXd score;
  Eigen::MatrixXd information;
};

// Efron takes the j-th of d tied events from a risk set that has lost the share f = j / d of each
// subject with one of those events. With D the total hazard of that set, these are sums over j.
struct EfronSums {
  double log = 0;              // log D
  double inverse = 0;          // 1 / D
  double share = 0;            // f / D
  double inverse_square = 0;   // 1 / D²
  double share_by_square = 0;  // f / D²
  double share_square = 0;     // f² / D²
};

EfronSums efron_sums(double hazard_at_risk, double hazard_of_events, std::uint32_t events) {
  EfronSums sums;
  for (std::uint32_t j = 0; j < events; ++j) {
    const double share = static_cast<double>(j) / events;
    const double total = hazard_at_risk - (share * hazard_of_events);
    const double inverse = 1 / total;
    sums.log += std::log(total);
    sums.inverse += inverse;
    sums.share += share * inverse;
    sums.inverse_square += inverse * inverse;
    sums.share_by_square += share * inverse * inverse;
    sums.share_square += share * share * inverse * inverse;
  }
  return sums;
}

PartialLikelihood partial_likelihood(const EventTable& table, const Eigen::VectorXd& coefficients) {
  const Eigen::Index groups = coefficients.size() + 1;
  Eigen::VectorXd hazards = Eigen::VectorXd::Ones(groups);
  hazards.tail(groups - 1) = coefficients.array().exp();
  PartialLikelihood likelihood;
  Eigen::VectorXd exposure = Eigen::VectorXd::Zero(groups);  // Times its hazard, expected events.
  Eigen::MatrixXd tie_terms = Eigen::MatrixXd::Zero(groups, groups);  // Half of them.
  RiskSets sets(table);
  while (sets.next()) {
    double hazard_of_events = 0;
    for (const Exits& exits : sets.exits()) hazard_of_events += exits.events * hazards[exits.group];
    const EfronSums sums = efron_sums(sets.at_risk().dot(hazards), hazard_of_events, sets.events());
    likelihood.value -= sums.log;
    exposure += sums.inverse * sets.at_risk();
    sets.add_product(sums.inverse_square);
    if (sets.events() == 1) continue;
    for (const Exits& one : sets.exits()) {
      exposure[one.group] -= sums.share * one.events;
      tie_terms.col(one.group) -= sums.share_by_square * one.events * sets.at_risk();
      for (const Exits& other : sets.exits()) {
        tie_terms(other.group, one.group) += sums.share_square / 2 * one.events * other.events;
      }
    }
  }
  likelihood.score.resize(groups - 1);
  for (Eigen::Index group = 1; group < groups; ++group) {
    const auto events = static_cast<double>(table.groups[group].events);
    likelihood.value += events * coefficients[group - 1];
    likelihood.score[group - 1] = events - (hazards[group] * exposure[group]);
  }
  likelihood.information = count_covariance(hazards.asDiagonal() *
                                            (sets.products() + tie_terms + tie_terms.transpose()) *
                                            hazards.asDiagonal());
  return likelihood;
}

struct CoxEstimate {
  Eigen::VectorXd coefficients;
  Eigen::MatrixXd covariance;
};

// Newton's method. The likelihood is concave, so a step that loses is only too long.
std::optional<CoxEstimate> maximize_partial_likelihood(const EventTable& table) {
  constexpr int kMostEvaluations = 200;
  constexpr double kLongestStep = 3;
  constexpr double kLastStep = 1e-10;
  constexpr double kRoundingError = 1e-11;
  const Eigen::Index terms = std::ssize(table.groups) - 1;
  Eigen::VectorXd coefficients = Eigen::VectorXd::Zero(terms);
  PartialLikelihood current = partial_likelihood(table, coefficients);
  double damping = 1;
  for (int i = 0; i < kMostEvaluations; ++i) {
    const Eigen::LLT<Eigen::MatrixXd> factor(current.information);
    if (factor.info() != Eigen::Success) break;
    Eigen::MatrixXd covariance = factor.solve(Eigen::MatrixXd::Identity(terms, terms));
    const Eigen::VectorXd step = covariance * current.score;
    const double length = step.cwiseAbs().maxCoeff();
    if (length < kLastStep) {
      return CoxEstimate{.coefficients = coefficients + step, .covariance = std::move(covariance)};
    }
    const Eigen::VectorXd tried =
        coefficients + (damping * std::min(1.0, kLongestStep / length) * step);
    PartialLikelihood there = partial_likelihood(table, tried);
    if (there.value >= current.value - (kRoundingError * std::abs(current.value))) {
      coefficients = tried;
      current = std::move(there);
      damping = 1;
    } else {
      damping /= 2;
    }
  }
  return std::nullopt;
}

}  // namespace

LogRankTest log_rank(const EventTable& table) {
  Eigen::VectorXd expected = Eigen::VectorXd::Zero(std::ssize(table.groups));
  RiskSets sets(table);
  while (sets.next()) {
    const double at_risk = sets.at_risk().sum();
    const double events = sets.events();
    expected += (events / at_risk) * sets.at_risk();
    if (at_risk > events) {
      sets.add_product(events * (at_risk - events) / (at_risk * at_risk * (at_risk - 1)));
    }
  }
  LogRankTest test{.expected_events = {expected.begin(), expected.end()}};
  std::vector<Eigen::Index> compared;
  for (Eigen::Index group = 0; group < expected.size(); ++group) {
    if (expected[group] > 0) compared.push_back(group);
  }
  if (compared.size() < 2) return test;
  test.degrees = compared.size() - 1;
  const Eigen::LLT<Eigen::MatrixXd> factor(count_covariance(sets.products()(compared, compared)));
  if (factor.info() != Eigen::Success) return test;  // All at risk had the event at one time.
  Eigen::VectorXd excess(factor.rows());
  for (Eigen::Index i = 0; i < excess.size(); ++i) {
    const Eigen::Index group = compared[i + 1];
    excess[i] = static_cast<double>(table.groups[group].events) - expected[group];
  }
  const double statistic = excess.dot(factor.solve(excess));
  test.statistic = statistic;
  test.p = chi_square_p(statistic, test.degrees);
  return test;
}

CoxFit cox_regression(const EventTable& table, std::uint32_t reference) {
  CoxFit fit{.ratios = std::vector<std::optional<HazardRatio>>(table.groups.size())};
  const std::vector<std::uint32_t> linked = groups_linked_to(table, reference);
  if (linked.size() < 2) return fit;
  const auto estimate = maximize_partial_likelihood(only_groups(table, linked));
  fit.converged = estimate.has_value();
  if (!estimate) return fit;
  for (Eigen::Index i = 0; i < estimate->coefficients.size(); ++i) {
    const double coefficient = estimate->coefficients[i];
    const double error = std::sqrt(estimate->covariance(i, i));
    fit.ratios[linked[i + 1]] = HazardRatio{.ratio = std::exp(coefficient),
                                            .lower = std::exp(coefficient - (kZ95 * error)),
                                            .upper = std::exp(coefficient + (kZ95 * error)),
                                            .p = normal_two_sided_p(coefficient / error)};
  }
  return fit;
}

}  // namespace labport::stats
