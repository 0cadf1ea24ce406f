#include "nodes/jobs/order.hpp"

#include <fmt/format.h>
#include <boost/algorithm/string/replace.hpp>

#include "protocols/archive.hpp"

namespace gridmarket::nodes {
namespace {

/// Marks times the line's length could otherwise take gigabytes.
constexpr std::size_t kLargestFilledOrder = 4 * kLargestOrder;

void fill_marks(Order& order, const std::string& item) {
  std::size_t size = 0;
  for (auto* words : {&order.command, &order.outputs}) {
    for (std::string& word : *words) {
      size += word.size() + std::ranges::count(word, kItemMark.front()) * item.size();
      if (size > kLargestFilledOrder) {
        throw MalformedBytes("the command is too long once its item is filled in");
      }
      boost::replace_all(word, kItemMark, item);
    }
  }
}

}  // namespace

std::string to_payload(const Order& order) {
  return encode(order);
}

Order order_in(const std::shared_ptr<const Brief>& brief) {
  return decode<Order>(or_blank(brief).payload);
}

Order order_for(TaskId task, const std::shared_ptr<const Brief>& brief) {
  Order order = order_in(brief);
  order.environment.push_back(fmt::format("GRIDMARKET_JOB={}", fmt::underlying(task.job)));
  if (order.is_array()) {
    const std::string item =
        order.array == ArrayKind::kLines ? brief->line : std::to_string(order.number_of(task.item));
    fill_marks(order, item);
    order.environment.push_back("GRIDMARKET_ITEM=" + item);
  }
  return order;
}

std::shared_ptr<const std::string> to_output(const Yield& yield) {
  if (yield.out.empty() && yield.err.empty() && !yield.has_parcels()) {
    return nullptr;
  }
  return std::make_shared<const std::string>(encode(yield));
}

Yield yield_of(const Execution& execution) {
  try {
    return execution.output ? decode<Yield>(*execution.output) : Yield{};
  } catch (const MalformedBytes&) {
    return {};
  }
}

}  // namespace gridmarket::nodes
