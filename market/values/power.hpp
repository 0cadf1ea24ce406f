// How much processor and memory a resource has, and what share of each is in use.
#pragma once

#include "market/values/bytes.hpp"
#include "market/values/fields.hpp"

namespace gridmarket {

struct PowerReading {
  double gigahertz = 0;
  double cpu_load = 0;
  Bytes memory;
  double memory_use = 0;

  bool operator==(const PowerReading&) const = default;
  GRIDMARKET_FIELDS(gigahertz, cpu_load, memory, memory_use)
};

/// The part of a reading that changes, as members gossip it.
struct Usage {
  double cpu_load = 0;
  double memory_use = 0;

  bool operator==(const Usage&) const = default;
  GRIDMARKET_FIELDS(cpu_load, memory_use)
};

}  // namespace gridmarket
