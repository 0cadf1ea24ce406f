#include "actors/broker/matching.hpp"

#include "market/matching/matchmaker.hpp"
#include "market/sellers/directory.hpp"

namespace gridmarket {
namespace {

MatchRequest match_request_of(const Job& job) {
  MatchRequest request{job.spec().requirement};
  if (!job.demand().open_ended()) {
    request.length = job.demand().estimate;
  }
  return request;
}

}  // namespace

Degrees Matching::degrees(const Job& job, const std::vector<const Listing*>& sellers) const {
  constexpr double kLossWithoutFiles = 0.01;
  Degrees degrees = by_requirement(job, sellers);
  const std::size_t sets = job.plan().shared.size();
  if (sets == 0) {
    return degrees;
  }
  const std::vector<Party> holders = file_holders.of(job);
  degrees.graded.resize(sellers.size(), 1);
  for (std::size_t place = 0; place < sellers.size(); ++place) {
    const auto held = static_cast<double>(std::ranges::count(holders, sellers[place]->party));
    degrees.graded[place] *= 1 - kLossWithoutFiles * (1 - held / static_cast<double>(sets));
  }
  return degrees;
}

Degrees Matching::by_requirement(const Job& job, const std::vector<const Listing*>& sellers) const {
  if (!grades_ || (!learns_ && job.spec().requirement.empty())) {
    return {};
  }
  std::vector<ResponseHistory> histories;
  histories.reserve(sellers.size());
  for (const Listing* seller : sellers) {
    const ResponseHistory* known = find_in(histories_, seller->party);
    histories.push_back(known != nullptr ? *known : ResponseHistory{});
  }
  const AttributeTable table(attributes_of(sellers));
  const MatchResult result =
      Matchmaker(table, technique_, {}, histories).match(match_request_of(job));
  Degrees degrees{std::vector<double>(sellers.size(), 1)};
  for (const Match& match : matches_in(result)) {
    degrees.graded[match.resource] = match.degree;
  }
  return degrees;
}

void Matching::learn(const Job& job, Party seller, Duration response) {
  if (learns_) {
    histories_[seller].record(match_request_of(job).length, response);
  }
}

}  // namespace gridmarket
