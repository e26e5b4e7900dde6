// Fits figures to measurements by least squares.
#include "sim/calibration/size_sweep.hpp"

#include <Eigen/Cholesky>

namespace closim::inline calibration {
namespace {

constexpr double pull = 0.03;
constexpr int most_rounds = 25;
constexpr double least_gain = 0.003;

class FitProblem {
 public:
  using Errors = std::function<std::vector<double>(std::span<const double>)>;

  FitProblem(std::span<const FittedFigure> start, const Errors& errors_at, double probe)
      : start_(start), errors_at_(errors_at), probe_(probe) {}

  [[nodiscard]] std::vector<double> values_at(const Eigen::VectorXd& point) const {
    std::vector<double> values(start_.size());
    for (Eigen::Index i = 0; i < point.size(); ++i)
      values[static_cast<std::size_t>(i)] = figure(i).value * std::exp(point[i]);
    return values;
  }
  // The logarithms of the least and most that a figure may be multiplied by.
  [[nodiscard]] std::pair<double, double> range(Eigen::Index i) const {
    const auto [value, least, most] = figure(i);
    return value == 0 ? std::pair(0.0, 0.0) : std::pair(std::log(least / value), std::log(most / value));
  }
  [[nodiscard]] Eigen::VectorXd errors(const Eigen::VectorXd& point) const {
    std::vector<double> all = errors_at_(values_at(point));
    for (const double coordinate : point) all.push_back(pull * coordinate);
    return Eigen::Map<Eigen::VectorXd>(all.data(), std::ssize(all));
  }
  // A figure that is pressed against its limit gets no slope, so that the others move freely.
  [[nodiscard]] Eigen::MatrixXd slopes(const Eigen::VectorXd& point, const Eigen::VectorXd& here) const {
    Eigen::MatrixXd all = Eigen::MatrixXd::Zero(here.size(), point.size());
    for (Eigen::Index i = 0; i < point.size(); ++i) {
      const auto [least, most] = range(i);
      if (least == most) continue;
      const double step = point[i] + probe_ > most ? -probe_ : probe_;
      all.col(i) = (errors(point + step * Eigen::VectorXd::Unit(point.size(), i)) - here) / step;
      if (all.col(i).dot(here) < 0 ? point[i] >= most : point[i] <= least) all.col(i).setZero();
    }
    return all;
  }

 private:
  [[nodiscard]] const FittedFigure& figure(Eigen::Index i) const {
    return start_[static_cast<std::size_t>(i)];
  }

  std::span<const FittedFigure> start_;
  const Errors& errors_at_;
  double probe_;
};

}  // namespace

std::vector<double> fit_figures(std::span<const FittedFigure> start, const FitProblem::Errors& errors_at,
                                double probe) {
  const FitProblem problem(start, errors_at, probe);
  Eigen::VectorXd point = Eigen::VectorXd::Zero(std::ssize(start));
  Eigen::VectorXd errors = problem.errors(point);
  double damping = 0.01;
  for (int round = 0; round < most_rounds; ++round) {
    const double before = errors.squaredNorm();
    const Eigen::MatrixXd slopes = problem.slopes(point, errors);
    for (int attempt = 0; attempt < 6 && errors.squaredNorm() == before; ++attempt) {
      // lazyProduct suits matrices this small, and compiles in a fraction of the time.
      Eigen::MatrixXd normal = slopes.transpose().lazyProduct(slopes);
      normal.diagonal().array() += damping;
      Eigen::VectorXd next =
          point - normal.ldlt().solve(Eigen::VectorXd(slopes.transpose().lazyProduct(errors)));
      for (Eigen::Index i = 0; i < next.size(); ++i)
        next[i] = std::clamp(next[i], problem.range(i).first, problem.range(i).second);
      const Eigen::VectorXd there = problem.errors(next);
      CLOSIM_ASSERT(there.size() == errors.size());
      damping *= there.squaredNorm() < before ? 0.3 : 8;
      if (there.squaredNorm() >= before) continue;
      point = next;
      errors = there;
    }
    if (errors.squaredNorm() >= before * (1 - least_gain)) break;
  }
  // Three digits are more than the measurements support.
  std::vector<double> values = problem.values_at(point);
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = std::clamp(std::round(values[i] * 1000) / 1000, start[i].least, start[i].most);
  return values;
}

GpuSpec fit_gpu(const GpuSpec& start, std::span<const GpuParameter> parameters, const Residuals& residuals) {
  std::vector<FittedFigure> figures;
  for (const GpuParameter& parameter : parameters)
    figures.push_back({start.*parameter.member, parameter.least, parameter.most});
  const auto gpu_at = [&](std::span<const double> values) {
    GpuSpec gpu = start;
    for (std::size_t i = 0; i < values.size(); ++i) gpu.*parameters[i].member = values[i];
    return gpu;
  };
  return gpu_at(
      fit_figures(figures, [&](std::span<const double> values) { return residuals(gpu_at(values)); }));
}

}  // namespace closim::inline calibration
