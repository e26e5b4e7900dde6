// Ranks clusters by the cost of a token, and finds how far a price must move to change the winner.
#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>
#include "sim/analysis/economics.hpp"

namespace closim::inline study {

// The prices that may move. `own_fabric` is the winner's network alone, as when its quote comes in high.
enum class Price : std::uint8_t { own_fabric, fabric, gpus, energy };
constexpr std::array<std::string_view, 4> price_names = {"own_fabric", "fabric", "gpus", "energy"};

struct PriceMargin {
  Price price;
  double factor;      // 1.12 if the price must rise by 12%
  std::size_t rival;  // that wins from there on
};

struct TokenRanking {
  std::vector<std::size_t>
      order;  // of the candidates that make tokens: the fair ones, the cheapest first, and then the rest
  // The one whose tokens are cheapest, if it is not the first because a job pays for them.
  std::optional<std::size_t> unfair = {};
  std::vector<PriceMargin> margins =
      {};  // the nearest change of each price that unseats the first, if there is one
};

// A candidate is unfair if its hidden_slowdown() is over this multiple of the least among them.
constexpr double most_hidden_slowdown = 1.05;

struct TokenCandidate {
  Economics economics;  // with no tokens if it cannot run
  double hidden_slowdown = 1;
};

TokenRanking rank_by_token_cost(std::span<const TokenCandidate> candidates);

}  // namespace closim::inline study
