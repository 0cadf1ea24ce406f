#include "nodes/identity/record.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/predicate.hpp>

#include "market/input_error.hpp"
#include "protocols/archive.hpp"

namespace gridmarket::nodes {
namespace {

constexpr std::string_view kRecordPurpose = "roster record";

}  // namespace

Record sign_record(const Key& signer, const PublicKey& grid, Statement statement) {
  const Signature signature = signer.sign(kRecordPurpose, encode(grid) + encode(statement));
  return {std::move(statement), signer.party(), signature};
}

bool is_signed_by(const Record& record, const PublicKey& signer, const PublicKey& grid) {
  return record.signer == party_of(signer) &&
         verify(signer, kRecordPurpose, encode(grid) + encode(record.statement), record.signature);
}

Digest digest_of(const Record& record) {
  return digest_of(encode(record));
}

bool is_member_name(std::string_view name) {
  const std::locale& ascii = std::locale::classic();
  const bool like_an_id =
      name.size() == to_string(kNobody).size() && boost::all(name, boost::is_xdigit(ascii));
  return !name.empty() && name.size() <= kMaxNameLength && !like_an_id &&
         boost::all(name, boost::is_alnum(ascii) || boost::is_any_of("._-"));
}

void check_member_name(std::string_view name) {
  if (!is_member_name(name)) {
    throw InputError(fmt::format(
        "a node's name is 1 to {} letters, digits, '.', '_' or '-', and must not look like an ID",
        kMaxNameLength));
  }
}

}  // namespace gridmarket::nodes
