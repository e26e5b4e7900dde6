// Repairs a max-min solution after a small change. Links that are out of balance are leveled one at a time,
// the lowest first, because a level depends only on the levels below it.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/flow/sharing.hpp"

namespace closim::flow {

class Relaxation {
 public:
  Relaxation(SharedLinks& links, Changes& changes) : links_(links), changes_(changes) {}

  // Queues a link if its load no longer suits its capacity.
  void check(LinkId id);
  // Gives a new variable a first guess at its rate.
  void admit(Variable& variable);

  // Levels links until all are in balance. Gives up, and returns false, after `budget` visits to a member or
  // use.
  bool run(std::uint64_t budget);
  [[nodiscard]] std::uint64_t visits() const { return work_; }  // in all
  // Empties the queue into `unbalanced`.
  void abandon(std::vector<LinkId>& unbalanced);

 private:
  struct Queued {
    float level;
    LinkId link;
  };
  // A member of the link being leveled, and the rate that its other links hold it to.
  struct Claim {
    double limit;
    double weight;
    const Use* limiter;
  };

  void check(LinkId id, SharedLink& link, double rate, double weight);
  void enqueue(LinkId id, SharedLink& link, double level);
  void level_link(LinkId id, SharedLink& link);
  bool limit_rising_members(LinkId id, const SharedLink& link, double level);
  double offer(const SharedLink& link, const Variable& variable);
  void move(Variable& variable, LinkId to, double weight);
  void set_rate(Variable& variable, double rate, LinkId except);
  void renew_reservation(Variable& variable, double old_rate, LinkId except);
  bool shift_load(Variable& variable, Use& use, double rise);
  void limit_by(const Use& use, const Variable& variable, double level, Claim& claim);
  static double water_level(const std::vector<Claim>& claims, double capacity);

  SharedLinks& links_;
  Changes& changes_;
  std::vector<Queued> queue_;
  std::vector<Claim> claims_;
  std::vector<Claim> other_claims_;
  std::uint64_t work_ = 0;
};

}  // namespace closim::flow
