#include "nodes/jobs/asides.hpp"

#include "protocols/archive.hpp"

namespace gridmarket::nodes {

Asides::Asides(Premises& premises, Hearer hear) : premises_(premises), hear_(std::move(hear)) {
  premises.network.receive(Channel::kAsides, [this](const Delivery& delivery) {
    hear_(delivery.from, decode<Aside>(delivery.bytes));
  });
}

void Asides::send(Party to, Aside aside) const {
  if (to == premises_.self) {
    hear_(to, std::move(aside));
  } else {
    premises_.network.send(to, Channel::kAsides, encode(aside));
  }
}

}  // namespace gridmarket::nodes
