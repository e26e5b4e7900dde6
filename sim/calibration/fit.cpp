// Fits a GPU's parameters to measurements by least squares.
#include "sim/calibration/size_sweep.hpp"

#include <Eigen/Cholesky>

namespace closim::inline calibration {
namespace {

constexpr double pull = 0.03;
constexpr double probe = 0.01;
constexpr int most_rounds = 25;
constexpr double least_gain = 0.003;

class FitProblem {
 public:
  FitProblem(const GpuSpec& start, std::span<const GpuParameter> parameters, const Residuals& residuals)
      : start_(start), parameters_(parameters), residuals_(residuals) {}

  [[nodiscard]] GpuSpec gpu_at(const Eigen::VectorXd& point) const {
    GpuSpec gpu = start_;
    for (Eigen::Index i = 0; i < point.size(); ++i) gpu.*parameter(i).member *= std::exp(point[i]);
    return gpu;
  }
  // The logarithms of the least and most that a parameter may be multiplied by.
  [[nodiscard]] std::pair<double, double> range(Eigen::Index i) const {
    const double value = start_.*parameter(i).member;
    return value == 0 ? std::pair(0.0, 0.0)
                      : std::pair(std::log(parameter(i).least / value), std::log(parameter(i).most / value));
  }
  [[nodiscard]] Eigen::VectorXd errors(const Eigen::VectorXd& point) const {
    std::vector<double> all = residuals_(gpu_at(point));
    for (Eigen::Index i = 0; i < point.size(); ++i) all.push_back(pull * point[i]);
    return Eigen::Map<Eigen::VectorXd>(all.data(), std::ssize(all));
  }
  // A parameter that is pressed against its limit gets no slope, so that the others move freely.
  [[nodiscard]] Eigen::MatrixXd slopes(const Eigen::VectorXd& point, const Eigen::VectorXd& here) const {
    Eigen::MatrixXd all = Eigen::MatrixXd::Zero(here.size(), point.size());
    for (Eigen::Index i = 0; i < point.size(); ++i) {
      const auto [least, most] = range(i);
      if (least == most) continue;
      const double step = point[i] + probe > most ? -probe : probe;
      all.col(i) = (errors(point + step * Eigen::VectorXd::Unit(point.size(), i)) - here) / step;
      if (all.col(i).dot(here) < 0 ? point[i] >= most : point[i] <= least) all.col(i).setZero();
    }
    return all;
  }

 private:
  [[nodiscard]] const GpuParameter& parameter(Eigen::Index i) const {
    return parameters_[static_cast<std::size_t>(i)];
  }

  const GpuSpec& start_;
  std::span<const GpuParameter> parameters_;
  const Residuals& residuals_;
};

}  // namespace

GpuSpec fit_gpu(const GpuSpec& start, std::span<const GpuParameter> parameters, const Residuals& residuals) {
  const FitProblem problem(start, parameters, residuals);
  Eigen::VectorXd point = Eigen::VectorXd::Zero(std::ssize(parameters));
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
  GpuSpec gpu = problem.gpu_at(point);
  for (const GpuParameter& parameter : parameters)
    gpu.*parameter.member =
        std::clamp(std::round(gpu.*parameter.member * 1000) / 1000, parameter.least, parameter.most);
  return gpu;
}

}  // namespace closim::inline calibration
