#include "nodes/staging/transfer.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include "market/input_error.hpp"
#include "market/values/units.hpp"

namespace gridmarket::nodes {
namespace {

/// The wait between probes doubles, up to this many times the first.
constexpr int kLongestRetry = 8;
constexpr std::int64_t kWriteBackBytes = 8 << 20;

}  // namespace

Transfer::Transfer(const BlobStore& store, BlobId blob, const BlobTransferSettings& settings)
    : store_(store), blob_(blob), settings_(settings), retry_time_(settings.retry_time) {}

bool Transfer::take(const ChunkHeader& header, std::string_view bytes) {
  if (!header.blob_size) {
    throw InputError("their owner no longer has the files, or will not send them");
  }
  if (header.offset != received_) {
    return false;
  }
  if (!size_) {
    begin(*header.blob_size);
  }
  if (header.blob_size != size_ || std::ssize(bytes) != std::min(kChunkBytes, *size_ - received_)) {
    throw InputError("their owner sent a chunk of the wrong size");
  }
  write_whole(file_->descriptor(), bytes);
  received_ += std::ssize(bytes);
  requested_ = header.probe ? received_ : std::max(requested_, received_);
  if (complete()) {
    // Content is checked against its hash before use, so a power cut can do it no harm.
    blob_.is_content() ? file_->publish_unsynced() : file_->publish();
  } else if (received_ % kWriteBackBytes == 0) {
    // Only a hint: the disk works while the rest arrives, and the final sync has little to do.
    sync_file_range(file_->descriptor(), received_ - kWriteBackBytes, kWriteBackBytes,
                    SYNC_FILE_RANGE_WRITE);
  }
  retry_time_ = settings_.retry_time;
  waiting_since_ = SteadyClock::now();
  return true;
}

void Transfer::begin(std::int64_t size) {
  if (size <= 0 || size > settings_.largest.count) {
    throw InputError(fmt::format("the files take more than {}", to_string(settings_.largest)));
  }
  if (std::cmp_greater(size, space(store_.folder()).available)) {
    throw std::system_error(ENOSPC, std::generic_category(), store_.folder().string());
  }
  file_.emplace(store_.file(blob_));
  size_ = size;
}

std::optional<ChunkRequest> Transfer::ask_for(std::int64_t most) {
  if ((size_ && requested_ >= *size_) || on_its_way() > kWindowBytes / 2) {
    return std::nullopt;
  }
  if (on_its_way() == 0) {
    waiting_since_ = SteadyClock::now();
  }
  const std::int64_t length =
      std::max<std::int64_t>(std::min(most, kWindowBytes - on_its_way()) / kChunkBytes, 1) *
      kChunkBytes;
  return ChunkRequest{blob_.number, std::exchange(requested_, requested_ + length), length};
}

std::optional<ChunkRequest> Transfer::probe(bool others_come) {
  const Duration longest = settings_.retry_time * kLongestRetry;
  const auto now = SteadyClock::now();
  if (on_its_way() == 0 || now < waiting_since_ + (others_come ? longest : retry_time_)) {
    return std::nullopt;
  }
  retry_time_ = std::min(retry_time_ * 2, longest);
  waiting_since_ = now;
  return ChunkRequest{blob_.number, received_, kChunkBytes, true};
}

}  // namespace gridmarket::nodes
