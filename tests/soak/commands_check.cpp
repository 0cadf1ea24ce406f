#include <fmt/format.h>

#include "market/values/money.hpp"
#include "soak/checks.hpp"

namespace gridmarket::testing {
namespace {

using TaskRows = std::multimap<std::string, nlohmann::json>;

TaskRows tasks_of(const GridNode& buyer) {
  TaskRows rows;
  for (const nlohmann::json& row : buyer.json({"jobs"})) {
    rows.emplace(row.at("id"), row);
  }
  return rows;
}

Money money_in(const nlohmann::json& credits) {
  return {std::llround(credits.get<double>() * 1000)};
}

void check_order(const PlacedOrder& order, const TaskRows& rows, Breaches& breaches) {
  const bool cancelled = order.kind == PlacedOrder::Kind::kCancelled;
  std::string printed;
  for (int item = 1; item <= order.tasks; ++item) {
    const std::string id = order.task_id(item);
    if (rows.count(id) != 1) {
      breaches.push_back(
          fmt::format("{} lists task {} {} times", order.buyer->name(), id, rows.count(id)));
    } else if (const auto& row = rows.find(id)->second;
               row.at("state") != (cancelled ? "aborted" : "done")) {
      breaches.push_back(fmt::format("{}'s task ended as {}", order.buyer->name(), row.dump()));
    }
    printed += order.printed_by(item);
  }
  if (!cancelled && order.buyer->run({"logs", order.id}).out != printed) {
    breaches.push_back(fmt::format("{}'s job {} has other logs", order.buyer->name(), order.id));
  }
}

void check_payments(const GridNode& buyer, const nlohmann::json& ledger, Breaches& breaches) {
  std::map<std::string, std::pair<std::string, Money>> paid;
  for (const nlohmann::json& line : ledger) {
    if (line.at("from") == buyer.name() &&
        !paid.try_emplace(line.at("task"), line.at("to"), money_in(line.at("amount"))).second) {
      breaches.push_back("a task is paid twice: " + line.dump());
    }
  }
  for (const auto& [id, row] : tasks_of(buyer)) {
    const auto [payee, amount] = paid[id];
    if (amount != money_in(row.at("cost")) || (amount > Money{} && row.at("node") != payee)) {
      breaches.push_back(fmt::format("{} paid '{}' {} for {}", buyer.name(), payee,
                                     to_string(amount), row.dump()));
    }
  }
}

/// By payer and payee.
using Flows = std::map<std::pair<std::string, std::string>, Money>;

Flows flows_in(const nlohmann::json& ledger) {
  Flows flows;
  for (const nlohmann::json& line : ledger) {
    flows[{line.at("from"), line.at("to")}] += money_in(line.at("amount"));
  }
  return flows;
}

}  // namespace

Breaches check_tasks(const Soak& soak) {
  Breaches breaches;
  for (const GridNode* buyer : soak.nodes()) {
    const TaskRows rows = tasks_of(*buyer);
    std::size_t ordered = 0;
    for (const PlacedOrder& order : soak.orders()) {
      if (order.buyer == buyer) {
        check_order(order, rows, breaches);
        ordered += order.tasks;
      }
    }
    if (rows.size() != ordered) {
      breaches.push_back(fmt::format("{} has {} tasks of {}", buyer->name(), rows.size(), ordered));
    }
  }
  return breaches;
}

Breaches check_books(const Soak& soak) {
  Breaches breaches;
  std::map<std::string, Flows> books;
  for (const GridNode* node : soak.nodes()) {
    const nlohmann::json ledger = node->json({"ledger"});
    check_payments(*node, ledger, breaches);
    books[node->name()] = flows_in(ledger);
  }
  for (const GridNode* node : soak.nodes()) {
    const std::string& us = node->name();
    for (const nlohmann::json& account : node->json({"balance"})) {
      const std::string them = account.at("peer");
      const Money paid = books[us][{us, them}];
      const Money received = books[us][{them, us}];
      if (paid != books[them][{us, them}]) {
        breaches.push_back(fmt::format("the ledgers differ on what {} paid {}", us, them));
      }
      if (money_in(account.at("balance")) != received - paid || account.at("held") != 0) {
        breaches.push_back(fmt::format("{}'s ledger does not give {}", us, account.dump()));
      }
    }
  }
  return breaches;
}

}  // namespace gridmarket::testing
