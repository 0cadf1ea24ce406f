// Which sellers probably have a job's shared files, because they have run a job with the same.
#pragma once

#include <map>

#include "actors/broker/job.hpp"

namespace gridmarket {

/// These are hints: a seller may have dropped the files, and a restart forgets them all.
class FileHolders {
 public:
  void learn(const Job& job, Party seller) {
    for (const std::uint64_t files : job.plan().shared) {
      if (holders_.size() == kMostSets && !holders_.contains(files)) {
        holders_.erase(holders_.begin());
      }
      std::vector<Party>& sellers = holders_[files];
      if (!among(sellers, seller)) {
        sellers.push_back(seller);
      }
    }
  }

  /// The sellers that have any of the job's sets of files, perhaps more than once.
  std::vector<Party> of(const Job& job) const {
    std::vector<Party> sellers;
    for (const std::uint64_t files : job.plan().shared) {
      if (const auto known = holders_.find(files); known != holders_.end()) {
        sellers.insert(sellers.end(), known->second.begin(), known->second.end());
      }
    }
    return sellers;
  }

 private:
  static constexpr std::size_t kMostSets = 10'000;

  std::map<std::uint64_t, std::vector<Party>> holders_;
};

}  // namespace gridmarket
