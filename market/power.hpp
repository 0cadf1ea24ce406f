// How much processor and memory a resource has, and what share of each is in use.
#pragma once

#include "market/bytes.hpp"
#include "market/fields.hpp"

namespace gridmarket {

struct PowerReading {
  double gigahertz = 0;
  double cpu_load = 0;
  Bytes memory;
  double memory_use = 0;

  bool operator==(const PowerReading&) const = default;
  GRIDMARKET_FIELDS(gigahertz, cpu_load, memory, memory_use)
};

}  // namespace gridmarket
