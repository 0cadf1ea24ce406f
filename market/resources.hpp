// The vector of resources that a task wants or a seller has.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace gridmarket {

/// For each kind of resource, what no seller does when a task wants too much of it. A new kind
/// is one more entry here, in `resources_wanted` and in `Listing::resources`.
inline constexpr auto kResourceShortages = std::to_array<std::string_view>(
    {"has that many cores", "has that much memory", "sells that many GPUs"});

/// Cores, bytes of memory, and GPUs. A seller with 0 bytes does not count memory.
using Resources = std::array<std::int64_t, kResourceShortages.size()>;
inline constexpr std::size_t kMemoryResource = 1;

}  // namespace gridmarket
