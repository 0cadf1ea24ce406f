#include "sims/study/journal.hpp"

#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>
#include <boost/crc.hpp>

#include <fstream>

#include "protocols/archive.hpp"

namespace gridmarket::sims {
namespace {

/// An encoded RunOutcome and its checksum.
using JournalRecord = std::pair<std::string, std::uint32_t>;

std::uint32_t checksum_of(std::string_view bytes) {
  boost::crc_32_type crc;
  crc.process_bytes(bytes.data(), bytes.size());
  return crc.checksum();
}

}  // namespace

StudyJournal::StudyJournal(const std::filesystem::path& folder, std::uint64_t fingerprint)
    : path_(folder / "runs.journal"),
      made_folder_(create_directories(folder)),
      file_(std::fopen(path_.c_str(), "abe")) {
  if (!file_) {
    throw InputError(std::generic_category().message(errno)).at(path_.string());
  }
  if (flock(fileno(file_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw InputError("a study is running in this folder now").at(folder.string());
  }
  std::ifstream in(path_, std::ios::binary);
  const std::string bytes(std::istreambuf_iterator<char>(in), {});
  const std::string heading = fmt::format("gridmarket study {:016x}\n", fingerprint);
  if (heading.starts_with(bytes)) {
    append(heading.substr(bytes.size()));
  } else if (bytes.starts_with(heading)) {
    const std::size_t sound = read_records(std::string_view(bytes).substr(heading.size()));
    resize_file(path_, heading.size() + sound);
  } else {
    throw InputError(
        "this folder holds a study of other settings, tasks or another build of gridmarket; "
        "remove it, or choose another --out folder")
        .at(folder.string());
  }
}

std::size_t StudyJournal::read_records(std::string_view bytes) {
  WireReader reader(bytes);
  std::size_t sound = 0;
  try {
    while (sound < bytes.size()) {
      JournalRecord record;
      reader(record);
      if (checksum_of(record.first) != record.second) {
        return sound;
      }
      earlier_.push_back(decode_outcome(record.first));
      sound = bytes.size() - reader.rest().size();
    }
    return sound;
  } catch (const MalformedBytes&) {
    return sound;
  }
}

void StudyJournal::add(const RunOutcome& outcome) {
  const std::string bytes = encode_outcome(outcome);
  append(encode(JournalRecord{bytes, checksum_of(bytes)}));
}

void StudyJournal::append(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size() ||
      std::fflush(file_.get()) != 0) {
    throw std::system_error(errno, std::generic_category(), path_.string());
  }
}

void StudyJournal::abandon() {
  if (earlier_.empty()) {
    remove(path_);
  }
  if (made_folder_) {
    rmdir(path_.parent_path().c_str());
  }
}

}  // namespace gridmarket::sims
