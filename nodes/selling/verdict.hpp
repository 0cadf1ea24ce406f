// What the end of a job means to the market.
#pragma once

#include "nodes/execution/job.hpp"
#include "nodes/jobs/order.hpp"
#include "nodes/staging/parcel_store.hpp"

namespace gridmarket::nodes {

/// `limit_cause` is why its time was limited. The output is left to the caller.
Execution execution_of(const JobEnd& end, Cause limit_cause, Time now);

bool has_files(const JobEnd& end);
/// Blocks if the job has files. Throws as ParcelStore::pack does.
Yield pack_yield(const JobEnd& end, const ParcelStore& store);

}  // namespace gridmarket::nodes
