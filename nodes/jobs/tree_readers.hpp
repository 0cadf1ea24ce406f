// Which sellers may fetch which of a buyer's shared files.
#pragma once

#include <map>
#include <set>

#include "market/values/ids.hpp"
#include "nodes/staging/content_store.hpp"

namespace gridmarket::nodes {

/// A seller may fetch the files of a tree while an open job with that tree has been offered to it.
class TreeReaders {
 public:
  explicit TreeReaders(const ContentStore& store) : store_(store) {}

  void allow(const ContentHash& tree, JobId job, Party seller) {
    trees_[tree].jobs_by_seller[seller].insert(job);
  }

  void end_job(const ContentHash& tree, JobId job) {
    if (const auto known = trees_.find(tree); known != trees_.end()) {
      auto& sellers = known->second.jobs_by_seller;
      for (auto next = sellers.begin(); next != sellers.end();) {
        next->second.erase(job);
        next = next->second.empty() ? sellers.erase(next) : std::next(next);
      }
      if (sellers.empty()) {
        trees_.erase(known);
      }
    }
  }

  bool may_fetch(Party seller, std::uint64_t blob) {
    for (auto& [hash, tree] : trees_) {
      if (!tree.jobs_by_seller.contains(seller)) {
        continue;
      }
      if (tree.blobs.empty()) {
        tree.blobs = store_.blobs_of(hash);
      }
      if (std::ranges::binary_search(tree.blobs, blob)) {
        return true;
      }
    }
    return false;
  }

 private:
  struct OfferedTree {
    std::map<Party, std::set<JobId>> jobs_by_seller;
    /// Read when a seller first asks for any.
    std::vector<std::uint64_t> blobs;
  };

  const ContentStore& store_;
  std::map<ContentHash, OfferedTree> trees_;
};

}  // namespace gridmarket::nodes
