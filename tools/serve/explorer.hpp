// What the explorer's page can ask of closim, as JSON. tools/web/explorer/server.ts has each request and its
// reply.
#pragma once

#include "tools/serve/drafts.hpp"
#include "tools/serve/kept_run.hpp"
#include "tools/serve/work_queue.hpp"

namespace closim::serve {

struct ExplorerSpec {
  std::string scenario;               // a file, - or a built-in example
  std::vector<std::string> settings;  // of --set
  bool forced = false;
};

class Explorer {
 public:
  // Throws an InputError if the scenario cannot be found, or cannot take the settings. Other mistakes are for
  // the editor to show.
  explicit Explorer(ExplorerSpec spec);

  // Null for an unknown request. Several threads may call this at once.
  Json answer(const std::string& request, const Json& body);

 private:
  [[nodiscard]] Json opening() const;
  [[nodiscard]] WorkQueue::Work work_for(const std::string& kind, const Json& body);
  // Each replies with a page, and the command that gives it.
  Json simulate(const std::string& kind, const Draft& draft, Request request);
  [[nodiscard]] Json sweep(const Json& body, Request request) const;
  [[nodiscard]] Json compare(const Json& body, Request request) const;
  std::string keep(const std::shared_ptr<KeptRun>& run, const Simulator& simulator);
  std::shared_ptr<KeptRun> find_run(const Json& body);

  ExplorerSpec spec_;
  ScenarioText given_;
  DraftReader drafts_;
  std::mutex mutex_;                                                   // for the next two
  Simulator simulator_;                                                // with the last cluster that ran
  std::deque<std::pair<std::string, std::shared_ptr<KeptRun>>> runs_;  // by id, the latest to be used first
  WorkQueue queue_;
};

// Runs until the process ends. With no port it takes the usual one if that is free, and 0 takes any.
void run_server(Explorer& explorer, std::optional<std::uint16_t> port,
                const std::function<void(const std::string& address)>& on_listening);

// The GPU's profiles, the layout of each GPU of one host, and the mig-parted file of all hosts.
Json mig_of_host(ScenarioSource source, std::uint32_t host);

// Where so many slices of each profile would lie on one GPU. Throws an InputError that names each limit they
// exceed.
Json fit_slices(ScenarioSource source, const std::map<std::string, std::uint32_t>& counts);

}  // namespace closim::serve
