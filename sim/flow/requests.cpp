#include "sim/flow/requests.hpp"

#include "sim/flow/exact_sharing.hpp"
#include "sim/flow/recovery.hpp"
#include "sim/flow/undisturbed.hpp"

namespace closim::flow {

Requests::Requests(const EngineSetup& setup, const FlowNetwork& network, CallStore& calls, FlowMeter& meter,
                   double tolerance, bool books)
    : FlowListener(meter.follows_paces()),
      setup_(setup),
      network_(network),
      calls_(calls),
      meter_(meter),
      tolerance_(tolerance),
      bookings_(books ? std::make_unique<Bookings>() : nullptr),
      trees_(network, setup.jobs, now_),
      balancer_(network),
      queue_hooks_{.may_queue = [this](Call& call) { return calls_.may_queue(call); },
                   .most_share = [this](const Call& call) { return most_share_in_queues(call); },
                   .on_queue =
                       [this](LinkId link, bool has_queue) {
                         if (has_queue) return bookings_->book_queue(link, woken_);
                         bookings_->unbook_queue(link);
                       },
                   .trees = setup.loads != nullptr ? &trees_ : nullptr} {
  CLOSIM_ASSERT(books || tolerance == 0);
  for (const PlacedJob& job : setup.jobs) {
    if (job.repeats()) background_.insert(job.id);
  }
  make_sharing();
}

// A lone message finds its queues' steady state only over many looks, and the last of thousands ends a job.
// At a quarter of its time between looks, that may come twice as late as it should. Load need not be as
// close.
double Requests::most_share_in_queues(const Call& call) const {
  constexpr double of_timed_message = 1.0 / 64;
  constexpr double of_kv_cache = 1.0 / 32;  // in the queues or not, since the slowest of them count
  constexpr double of_load = 1.0 / 16;
  if (call.label.purpose == Purpose::checkpoint) return of_timed_message;
  if (call.label.purpose == Purpose::kv_cache) return of_kv_cache;
  if (call.label.purpose != Purpose::traffic) return 1;
  return background_.contains(call.label.job) ? of_load : of_timed_message;
}

void Requests::make_sharing() {
  if (tolerance_ == 0) {
    sharing_ =
        std::make_unique<ExactSharing>(network_.capacities, static_cast<FlowListener&>(*this), setup_.plain);
  } else {
    sharing_ =
        std::make_unique<PacedSharing>(network_, static_cast<FlowListener&>(*this), tolerance_, queue_hooks_);
  }
}

void Requests::run(Time now) {
  now_ = now;
  sharing_->run(now);
  end_sent();
}

const Request* Requests::take_arrived() {
  while (arriving_.next() <= now_) {
    const Time due = arriving_.next();
    Request& request = requests_[arriving_.pop()];
    if (request.finish != due) continue;
    if (request.state == Request::State::asleep) end_undisturbed(request);
    if (request.state != Request::State::sent) continue;
    if (request.finish > now_) {
      arriving_.add(request.finish, request.id);
      continue;
    }
    request.state = Request::State::free;
    requests_.release(request.id);
    return &request;
  }
  return nullptr;
}

void Requests::start(PartitionId partition, WorkRequestId wr_id, Call& call) {
  const RequestId id = requests_.acquire();
  Request& request = requests_[id];
  request = {.id = id,
             .state = Request::State::starting,
             .partition = partition,
             .wr_id = wr_id,
             .call = &call,
             .start = now_,
             .sent = now_,
             .finish = now_,
             .flows_left = size32(call.routes)};
  if (call.stage == Call::Stage::routed) balancer_.on_change(call);
  call.running.push_back(&request);
  starting_.push_back(&request);
  totals_.flows += call.routes.size();
}

void Requests::admit() {
  scratch_calls_.clear();
  for (const Request* const request : starting_) {
    if (request->call->stage != Call::Stage::routed) continue;
    request->call->stage = Call::Stage::listed;
    scratch_calls_.push_back(request->call);
  }
  if (!scratch_calls_.empty()) calls_.list(scratch_calls_, bookings_.get());
  for (Request* const request : starting_) {
    if (bookings_) {
      bookings_->book(*request, !setup_.plain && !request->call->blocked && request->left.empty(), woken_);
    } else {
      request->state = Request::State::awake;
      woken_.push_back(request);
    }
  }
  scratch_calls_.clear();
  for (const Request* const request : starting_) {
    if (request->state != Request::State::asleep || request->call->stage == Call::Stage::timed) continue;
    request->call->stage = Call::Stage::timed;
    scratch_calls_.push_back(request->call);
  }
  if (!scratch_calls_.empty())
    for_each_call(scratch_calls_, [this](Call& call, std::uint32_t /*worker*/) {
      time_alone(call, network_, setup_.cancel);
    });
  for (Request* const request : starting_) {
    if (request->state == Request::State::asleep) put_to_sleep(*request);
  }
  starting_.clear();
}

void Requests::put_to_sleep(Request& request) {
  Call& call = *request.call;
  request.finish = request.start + call.arrived_alone;
  arriving_.add(request.finish, request.id);
  if (call.undisturbed_runs > 0 || call.held_alone.none()) return;
  held_tiers_ |= call.held_alone;
  note_held(call);
}

// Leaves those that are under way in scratch_flows_, and ends those that have been sent while it slept.
void Requests::find_flows(Request& request) {
  Call& call = *request.call;
  const bool slept = request.left.empty();
  if (slept) request.finish = request.start;
  progress_alone(call, network_, slept ? request.start : now_, now_, tolerance_ == 0, scratch_flows_);
  std::erase_if(scratch_flows_, [&](Progress& flow) {
    const Route& route = call.routes[flow.route];
    if (!slept) flow.left = std::min(flow.left, request.left[flow.route]);
    if (route.blocked || flow.left == Request::ended) return true;
    if (slept && meter_.follows_paces() && flow.updated > request.start)
      meter_.ran(call, flow.route, request.start, flow.updated,
                 (route.bytes - flow.left) / (flow.updated - request.start).seconds());
    if (flow.left == 0) on_sent(request, flow);
    return flow.left == 0;
  });
  if (call.routes.empty()) sent_.push_back(&request);
}

// Two calls that overlap on the same GPUs do so again and again, and their errors would not even out.
void Requests::tell_neighbors(const Request& request, Time span) {
  constexpr std::size_t most_times_larger = 4;
  const Call& call = *request.call;
  if (tolerance_ == 0 || call.routes.size() < 2 || !call.routes.back().tightest.valid()) return;
  neighbors_.clear();
  bookings_->find_calls(call.routes.back().tightest, neighbors_);
  for (const Call* const other : neighbors_) {
    if (other->links.size() > most_times_larger * call.links.size()) continue;
    for (const Request* const neighbor : other->running) {
      if (neighbor != &request && neighbor->state == Request::State::awake) sharing_->tell(*neighbor, span);
    }
  }
}

void Requests::wake(Request& request) {
  if (request.call->outruns_receiver) require_queues(*request.call);
  find_flows(request);
  if (request.call->blocked && request.flows_left > scratch_flows_.size()) {
    blocked_.push_back(&request);
    if (now_ > Time{}) request.cut_at = std::min(request.cut_at, now_);
  } else {
    request.waited += wait_for_timeout(request, network_, now_);
    request.cut_at = Time::never();
  }
  sharing_->add(request, scratch_flows_);
  if (request.start == now_ && !scratch_flows_.empty())
    tell_neighbors(request, time_to_send(scratch_flows_.back().left, scratch_flows_.back().pace));
}

void Requests::settle() {
  do {
    admit();
    for (Request* const request : woken_) wake(*request);
    woken_.clear();
    sharing_->settle(now_);
    end_sent();
    if (woken_.empty() && !held_back_.empty()) {
      std::erase_if(held_back_, [](const Call* call) { return call->stage == Call::Stage::unrouted; });
      suspend(std::exchange(held_back_, {}));
      resume();
    }
    if (woken_.empty() && starting_.empty() && balancer_.is_due(now_)) balance_detours();
  } while (!woken_.empty() || !starting_.empty());
}

// A NIC that sprays moves traffic off a weak plane once links between switches have held it back.
void Requests::note_held(Call& call) {
  balancer_.on_held();
  if (!network_.path_shares || call.weighs_paths || call.transfers.empty()) return;
  call.weighs_paths = true;
  if (std::ranges::any_of(call.edges, std::bind_front(&EdgeRouter::spreads, &network_.edges)))
    held_back_.push_back(&call);
}

// The exact solver has none, so the pass begins again.
void Requests::require_queues(Call& call) const {
  if (tolerance_ == 0 && calls_.may_queue(call)) throw NeedsDetail({setup_.detail.spray, true});
}

void Requests::on_held(Request& request, LinkId link) {
  // The exact solver cannot tell how long that will last.
  if (tolerance_ == 0 && network_.joins_switches(link)) request.call->is_backlogged = true;
  if (network_.leaves_switch(link)) require_queues(*request.call);
  if (!network_.joins_switches(link)) return;
  network_.note_tier(link, held_tiers_);
  note_held(*request.call);
}

void Requests::on_run(Request& request, const Progress& flow, Time to) {
  meter_.ran(*request.call, flow.route, flow.updated, to, flow.pace);
}

void Requests::on_sent(Request& request, const Progress& flow) {
  const Route& route = request.call->routes[flow.route];
  const Time arrival = flow.updated + request.waited + route.latency.after(flow.updated - request.start);
  request.finish = std::max(request.finish, arrival);
  if (flow.updated >= request.sent) {
    request.sent = flow.updated;
    request.blamed = flow.blamed.valid() ? flow.blamed : flow.held_by.valid() ? flow.held_by : route.tightest;
  }
  meter_.lost(route, flow.blamed, flow.lost_s);
  if (meter_.follows_flows()) meter_.arrived(request, flow.route, arrival);
  if (!request.left.empty()) {
    meter_.count_part(*request.call, route, std::min(request.left[flow.route], route.bytes));
    request.left[flow.route] = Request::ended;
  }
  ++flows_ended_;
  --request.flows_left;
  if (request.flows_left == 0) sent_.push_back(&request);
}

void Requests::end_undisturbed(Request& request) {
  Call& call = *request.call;
  for (std::uint32_t index = 0; index < call.routes.size() && meter_.follows_flows(); ++index) {
    const Route& route = call.routes[index];
    const Time sent = request.start + route.sending_alone;
    if (meter_.follows_paces())
      meter_.ran(call, index, request.start, sent, route.bytes / route.sending_alone.seconds());
    meter_.arrived(request, index, sent + route.latency.after(route.sending_alone));
  }
  request.sent = request.start + call.sent_alone;
  request.blamed = call.blamed_alone;
  flows_ended_ += request.flows_left;
  ++call.undisturbed_runs;
  ++totals_.undisturbed;
  end_sending(request);
}

void Requests::end_sent() {
  for (Request* const request : sent_) {
    tell_neighbors(*request, now_ - request->start);
    end_sending(*request);
    request->finish = std::max(request->finish, now_);
    arriving_.add(request->finish, request->id);
  }
  sent_.clear();
}

void Requests::end_sending(Request& request) {
  Call& call = *request.call;
  if (const Time lost = lost_to_rate_cuts(request, network_); lost > Time{}) {
    request.finish += lost;
    totals_.left_max_min = true;
    note_approximation(totals_, "What DCQCN's senders lose to their rate cuts was estimated for each call.");
  }
  if (!network_.is_link(request.blamed)) request.blamed = {};
  if (request.left.empty()) ++call.whole_runs;
  if (bookings_ && request.state != Request::State::starting) bookings_->unbook(request);
  request.state = Request::State::sent;
  request.call = nullptr;
  std::erase(call.running, &request);
  if (call.kept || !call.running.empty()) return;
  balancer_.on_change(call);
  unroute(call);
  calls_.release(call);
}

EngineTotals Requests::finish() {
  for (const Call* const call : calls_.all()) meter_.count_runs(*call);
  meter_.close();
  sharing_->report(totals_);
  totals_.rate_changes = rate_changes();
  totals_.held_by_switch_links = totals_.left_max_min || held_tiers_.any();
  totals_.trees = trees_.trees();
  return totals_;
}

}  // namespace closim::flow
