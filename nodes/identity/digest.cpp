#include "nodes/identity/digest.hpp"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include <bit>
#include <stdexcept>

namespace gridmarket::nodes {

Digest digest_of(std::string_view bytes) {
  return digest_of(std::span(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()));
}

Digest digest_of(std::span<const std::uint8_t> bytes) {
  Digest digest{};
  expect_openssl(SHA256(bytes.data(), bytes.size(), digest.data()) != nullptr, "hash");
  return digest;
}

Hasher::Hasher() : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  expect_openssl(context_ && EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr) == 1, "hash");
}

void Hasher::add(std::string_view bytes) {
  expect_openssl(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()) == 1, "hash");
}

Digest Hasher::finish() {
  Digest digest{};
  expect_openssl(EVP_DigestFinal_ex(context_.get(), digest.data(), nullptr) == 1, "hash");
  return digest;
}

void fill_unpredictably(std::span<std::uint8_t> bytes) {
  expect_openssl(RAND_bytes(bytes.data(), static_cast<int>(bytes.size())) == 1, "draw a secret");
}

std::uint64_t unpredictable_number() {
  std::array<std::uint8_t, sizeof(std::uint64_t)> bytes{};
  fill_unpredictably(bytes);
  return std::bit_cast<std::uint64_t>(bytes);
}

void expect_openssl(bool succeeded, std::string_view action) {
  if (succeeded) {
    return;
  }
  const char* reason = ERR_reason_error_string(ERR_peek_last_error());
  ERR_clear_error();
  throw std::runtime_error(
      fmt::format("cannot {}: {}", action, reason != nullptr ? reason : "OpenSSL gave no reason"));
}

}  // namespace gridmarket::nodes
