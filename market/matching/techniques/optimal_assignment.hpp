// Gives claimants distinct places so that most are served and, among such ways, most is gained.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace gridmarket {

struct AssignmentChoice {
  std::size_t place = 0;
  /// From 0 to 1.
  double gain = 0;
};

/// For each claimant, the position of what it gets among its own choices. Places are below
/// `places`.
std::vector<std::optional<std::size_t>> assign_optimally(
    std::span<const std::vector<AssignmentChoice>> choices, std::size_t places);

}  // namespace gridmarket
