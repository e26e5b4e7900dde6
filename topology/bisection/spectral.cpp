// Spectral bisection (Fiedler, 1973): orders hosts so that halving the list tends to cut few cables.
#include <Eigen/IterativeLinearSolvers>

#include "base/assert.hpp"
#include "base/hash.hpp"
#include "topology/bisection/bounds.hpp"

namespace closim::inline bisection {
namespace {

constexpr int iterations = 100;
// Of each solve. Later rounds mend what is left.
constexpr double solve_tolerance = 1e-3;
// The iteration nears the eigenvalue from above. After 100 rounds from a random start it is within this
// share, but for a chance below one in a million (Kuczynski and Wozniakowski, 1992).
constexpr double eigenvalue_margin = 0.8;
// Added to the diagonal, which makes the Laplacian invertible. It is far below any cable's weight.
constexpr double diagonal_shift = 1e-7;

// Its rows are the hosts, and then the switches.
Eigen::SparseMatrix<double> laplacian(const Fabric& fabric, const Health& health) {
  const int hosts = static_cast<int>(fabric.hosts().size());
  const int size = hosts + static_cast<int>(fabric.switch_count());
  const auto row = [&](NodeId node) {
    return fabric.is_switch(node) ? hosts + static_cast<int>(node.value)
                                  : static_cast<int>(fabric.nodes()[node].host.value);
  };
  const double unit = fabric.type(LinkId{0}).speed.real();
  std::vector<Eigen::Triplet<double>> entries;
  entries.reserve(static_cast<std::size_t>(size) + std::size_t{2} * fabric.links().size());
  for (int i = 0; i < size; ++i) entries.emplace_back(i, i, diagonal_shift);
  for (const LinkId link : fabric.links()) {
    const int from = row(fabric.from(link));
    const int to = row(fabric.to(link));
    if (from < 0 || to < 0 || fabric.is_nvlink(link)) continue;
    entries.emplace_back(from, from, health.bits_per_second(fabric, link) / unit);
    entries.emplace_back(from, to, -health.bits_per_second(fabric, link) / unit);
  }
  Eigen::SparseMatrix<double> matrix(size, size);
  matrix.setFromTriplets(entries.begin(), entries.end());
  return matrix;
}

}  // namespace

// Inverse iteration, by conjugate gradients, since a factorization fills in on a random graph.
// The switches' entries are zeroed each round, since only hosts must be split evenly.
SpectralSplit spectral_split(const Fabric& fabric, const Health& health) {
  CLOSIM_ASSERT(fabric.hosts().size() >= 2);
  const Eigen::SparseMatrix<double> matrix = laplacian(fabric, health);
  Eigen::ConjugateGradient<Eigen::SparseMatrix<double>, Eigen::Lower | Eigen::Upper> solver(matrix);
  solver.setTolerance(solve_tolerance);
  const auto hosts = static_cast<Eigen::Index>(fabric.hosts().size());
  Eigen::VectorXd vector = Eigen::VectorXd::Zero(solver.rows());
  Random random(0);
  for (Eigen::Index host = 0; host < hosts; ++host) vector[host] = random.uniform();
  for (int iteration = 0; iteration < iterations; ++iteration) {
    vector.array() -= vector.head(hosts).mean();
    Eigen::VectorXd load = vector;
    load.tail(load.size() - hosts).setZero();
    load.normalize();
    // Scaled by its Rayleigh quotient, the last answer is close to the next.
    const Eigen::VectorXd guess = vector * (vector.dot(load) / vector.dot(matrix * vector));
    vector = solver.solveWithGuess(load, guess);
  }
  std::vector<HostId> order = fabric.hosts().ids().list();
  std::ranges::stable_sort(order, {}, [&](HostId host) { return vector[host.value]; });
  vector.array() -= vector.head(hosts).mean();
  const double quotient = (vector.dot(matrix * vector) - diagonal_shift * vector.squaredNorm()) /
                          vector.head(hosts).squaredNorm();
  const double half = std::floor(size32(order) / 2.0);
  const double links = eigenvalue_margin * quotient * half * (1 - half / size32(order));
  return {std::move(order), std::max(links, 0.0) * fabric.type(LinkId{0}).speed.gbps()};
}

}  // namespace closim::inline bisection
