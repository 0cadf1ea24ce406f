// Mutual TLS 1.3 in which a certificate proves only that the peer holds its Ed25519 key.
//
// OpenSSL reads and writes the socket itself. Asio's ssl::stream would copy every byte twice more,
// and keep four buffers of 17 KiB for each idle link.
#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "nodes/identity/key.hpp"

struct ssl_ctx_st;
struct ssl_st;

namespace gridmarket::nodes {

/// A node's self-signed certificate and settings.
class TlsIdentity {
 public:
  explicit TlsIdentity(const Key& key);

  ssl_ctx_st* native() const { return context_.get(); }

 private:
  std::shared_ptr<ssl_ctx_st> context_;
};

enum class Side { kDialer, kAnswerer };

/// Its calls throw std::runtime_error once the connection is closed or broken.
class TlsStream {
 public:
  enum class Needs { kNothing, kReadable, kWritable };
  struct Progress {
    std::size_t bytes = 0;
    /// What the socket must become before the call can do anything.
    Needs needs = Needs::kNothing;
  };

  TlsStream(const TlsIdentity& identity, int socket, Side side);

  Progress shake_hands();
  /// After the handshake.
  PublicKey peer() const;

  Progress read(std::span<char> into);
  /// A call that could do nothing must be repeated with the same bytes at the front.
  Progress write(std::string_view bytes);

 private:
  template <class Call>
  Progress attempt(Call call);

  std::shared_ptr<ssl_st> session_;
};

}  // namespace gridmarket::nodes
