// SHA-256 and unpredictable bytes.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

struct evp_md_ctx_st;

namespace gridmarket::nodes {

using Digest = std::array<std::uint8_t, 32>;

Digest digest_of(std::string_view bytes);
Digest digest_of(std::span<const std::uint8_t> bytes);

/// The digest of bytes that come in pieces.
class Hasher {
 public:
  Hasher();
  void add(std::string_view bytes);
  Digest finish();

 private:
  std::shared_ptr<evp_md_ctx_st> context_;
};

void fill_unpredictably(std::span<std::uint8_t> bytes);
std::uint64_t unpredictable_number();

/// Throws std::runtime_error, with OpenSSL's own reason, unless `succeeded`.
void expect_openssl(bool succeeded, std::string_view action);

}  // namespace gridmarket::nodes
