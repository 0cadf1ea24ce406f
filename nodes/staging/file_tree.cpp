#include "nodes/staging/file_tree.hpp"

#include <boost/algorithm/hex.hpp>
#include <unordered_set>

#include "nodes/identity/digest.hpp"
#include "nodes/staging/archive_rules.hpp"
#include "nodes/staging/blob_store.hpp"
#include "nodes/system/files.hpp"
#include "protocols/archive.hpp"

namespace gridmarket::nodes {

std::string ContentHash::hex() const {
  return boost::algorithm::hex_lower(bytes);
}

ContentHash hash_of(std::string_view bytes) {
  const Digest digest = digest_of(bytes);
  return {{digest.begin(), digest.end()}};
}

ContentHash hash_file(int file, const std::function<void(std::string_view)>& visit) {
  Hasher hasher;
  std::string buffer(kCopyBytes, '\0');
  std::int64_t offset = 0;
  for (std::size_t count = buffer.size(); count == buffer.size();) {
    count = read_at(file, offset, buffer);
    offset += static_cast<std::int64_t>(count);
    hasher.add({buffer.data(), count});
    visit({buffer.data(), count});
  }
  const Digest digest = hasher.finish();
  return {{digest.begin(), digest.end()}};
}

std::uint64_t content_blob_of(const ContentHash& hash) {
  std::uint64_t number = 0;
  for (const char byte : std::string_view(hash.bytes).substr(0, sizeof number)) {
    number = number << 8 | static_cast<std::uint8_t>(byte);
  }
  return (number & ~BlobId::kContentMask) | BlobId::kContentMark;
}

FileTree FileTree::read(const std::filesystem::path& file, const ContentHash& hash) try {
  std::error_code absent;
  if (file_size(file, absent) <= kLargestFileTree) {
    if (const std::string bytes = read_whole(file); hash_of(bytes) == hash) {
      return decode<FileTree>(bytes);
    }
  }
  throw InputError("the list of shared files does not match its hash");
} catch (const MalformedBytes& error) {
  throw InputError(error.what()).at("the list of shared files");
}

void FileTree::check() const {
  if (entries.empty() || !entries.front().name.empty() ||
      entries.front().type == TreeEntry::Type::kLink) {
    throw InputError("the shared files have no root");
  }
  ArchiveTally tally(ArchiveLimits{});
  std::unordered_set<std::string_view> names;
  std::unordered_set<std::string_view> folders;
  for (const TreeEntry& entry : entries) {
    tally.add(entry.size);
    const std::string_view name = entry.name;
    const std::size_t slash = name.rfind('/');
    const std::string_view parent = slash == std::string_view::npos ? "" : name.substr(0, slash);
    // With a real folder as its parent, nothing is ever written through a link.
    if (confined(entry.name).native() != name || name.find('\0') != std::string_view::npos ||
        !names.insert(name).second || entry.type > TreeEntry::Type::kLink ||
        (!name.empty() && !folders.contains(parent))) {
      throw InputError("the path is repeated, or is not inside a shared folder").at(entry.name);
    }
    if (entry.type == TreeEntry::Type::kFolder) {
      folders.insert(name);
    }
  }
}

Bytes FileTree::room() const {
  constexpr std::int64_t kBlock = 4096;
  Bytes total;
  for (const TreeEntry& entry : entries) {
    total.count += std::max(entry.size.count, kBlock);
  }
  return total;
}

}  // namespace gridmarket::nodes
