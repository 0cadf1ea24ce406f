#include "nodes/identity/token.hpp"

#include <openssl/evp.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>

#include "market/input_error.hpp"
#include "nodes/identity/digest.hpp"
#include "protocols/archive.hpp"

namespace gridmarket::nodes {
namespace {

constexpr std::string_view kTokenPrefix = "gm1_";
constexpr std::size_t kMaxTokenLength = 512;

unsigned char* octets_of(std::string& text) {
  return reinterpret_cast<unsigned char*>(text.data());
}

std::string to_base64url(std::string bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(octets_of(text), octets_of(bytes), static_cast<int>(bytes.size()));
  std::erase(text, '=');
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  return text;
}

std::string from_base64url(std::string text) {
  const std::size_t size = text.size() * 3 / 4;
  std::ranges::replace(text, '-', '+');
  std::ranges::replace(text, '_', '/');
  text.resize((text.size() + 3) / 4 * 4, '=');
  std::string bytes(text.size(), '\0');
  if (EVP_DecodeBlock(octets_of(bytes), octets_of(text), static_cast<int>(text.size())) < 0) {
    throw MalformedBytes("not Base64");
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace

Fingerprint fingerprint_of(const PublicKey& key) {
  Fingerprint fingerprint{};
  std::copy_n(digest_of(key).begin(), fingerprint.size(), fingerprint.begin());
  return fingerprint;
}

std::string to_string(const Token& token) {
  return std::string(kTokenPrefix) + to_base64url(encode(token));
}

Token parse_token(std::string_view text) {
  const std::string word = boost::trim_copy(std::string(text));
  if (!word.starts_with(kTokenPrefix) || word.size() > kMaxTokenLength) {
    throw InputError("this is no token; `gridmarket invite` prints one");
  }
  try {
    return decode<Token>(from_base64url(word.substr(kTokenPrefix.size())));
  } catch (const MalformedBytes&) {
    throw InputError("the token is damaged; copy all of it again");
  }
}

}  // namespace gridmarket::nodes
