#include "nodes/network/tls.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include <system_error>

#include "nodes/identity/digest.hpp"

namespace gridmarket::nodes {
namespace {

using Certificate = std::unique_ptr<X509, decltype(&X509_free)>;

constexpr long kMaxCertificateBytes = 4096;

/// Nothing reads its name or dates, so a wrong clock cannot lock a node out.
Certificate certificate_for(const Key& key) {
  Certificate certificate(X509_new(), X509_free);
  X509* fields = certificate.get();
  expect_openssl(fields != nullptr && X509_set_pubkey(fields, key.native()) == 1 &&
                     ASN1_TIME_set_string(X509_getm_notBefore(fields), "700101000000Z") == 1 &&
                     ASN1_TIME_set_string(X509_getm_notAfter(fields), "99991231235959Z") == 1 &&
                     X509_sign(fields, key.native(), nullptr) > 0,
                 "make a certificate");
  return certificate;
}

/// The handshake proves that the peer holds the key; the roster then says whether it is welcome.
int leave_trust_to_the_roster(X509_STORE_CTX* /*chain*/, void* /*argument*/) {
  return 1;
}

}  // namespace

TlsIdentity::TlsIdentity(const Key& key) : context_(SSL_CTX_new(TLS_method()), SSL_CTX_free) {
  SSL_CTX* context = native();
  expect_openssl(context != nullptr &&
                     SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) == 1 &&
                     SSL_CTX_set1_sigalgs_list(context, "ed25519") == 1 &&
                     SSL_CTX_use_certificate(context, certificate_for(key).get()) == 1 &&
                     SSL_CTX_use_PrivateKey(context, key.native()) == 1,
                 "set up TLS");
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  SSL_CTX_set_cert_verify_callback(context, leave_trust_to_the_roster, nullptr);
  SSL_CTX_set_max_cert_list(context, kMaxCertificateBytes);
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context, 0);
  SSL_CTX_set_read_ahead(context, 1);
  // Frames state their length, so a connection that is cut short cannot shorten one.
  SSL_CTX_set_options(context, SSL_OP_IGNORE_UNEXPECTED_EOF);
  SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS | SSL_MODE_ENABLE_PARTIAL_WRITE |
                                SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER | SSL_MODE_NO_AUTO_CHAIN);
}

TlsStream::TlsStream(const TlsIdentity& identity, int socket, Side side)
    : session_(SSL_new(identity.native()), SSL_free) {
  expect_openssl(session_ != nullptr && SSL_set_fd(session_.get(), socket) == 1, "start TLS");
  if (side == Side::kDialer) {
    SSL_set_connect_state(session_.get());
  } else {
    SSL_set_accept_state(session_.get());
  }
}

template <class Call>
TlsStream::Progress TlsStream::attempt(Call call) {
  ERR_clear_error();
  Progress progress;
  const int result = call(&progress.bytes);
  switch (SSL_get_error(session_.get(), result)) {
    case SSL_ERROR_WANT_READ:
      return {0, Needs::kReadable};
    case SSL_ERROR_WANT_WRITE:
      return {0, Needs::kWritable};
    case SSL_ERROR_ZERO_RETURN:
      throw std::runtime_error("the peer closed the connection");
    case SSL_ERROR_SYSCALL:
      throw std::system_error(errno, std::generic_category(), "the connection broke");
    default:
      expect_openssl(result == 1, "speak TLS with the peer");
      return progress;
  }
}

TlsStream::Progress TlsStream::shake_hands() {
  return attempt([&](std::size_t* /*bytes*/) { return SSL_do_handshake(session_.get()); });
}

PublicKey TlsStream::peer() const {
  return public_key_of(X509_get0_pubkey(SSL_get0_peer_certificate(session_.get())));
}

TlsStream::Progress TlsStream::read(std::span<char> into) {
  return attempt([&](std::size_t* bytes) {
    return SSL_read_ex(session_.get(), into.data(), into.size(), bytes);
  });
}

TlsStream::Progress TlsStream::write(std::string_view bytes) {
  return attempt([&](std::size_t* written) {
    return SSL_write_ex(session_.get(), bytes.data(), bytes.size(), written);
  });
}

}  // namespace gridmarket::nodes
